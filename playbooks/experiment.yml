---
# Run a study on a bench that was provisioned for it, and fetch the results.
# Run again, it takes up the study where it is. Under --check it starts nothing.
- name: Preflight
  ansible.builtin.import_playbook: preflight.yml
  vars:
    __for_study: true

- name: Record what the lab is
  hosts: "{{ lookup('joulelab.lab.hosts', 'boards', 'meter') }}"
  become: true
  any_errors_fatal: true
  tasks:
    - name: Read versions and CPU policy
      joulelab.lab.board_facts:

    - name: Read the versions in the lab's own programs
      joulelab.lab.programs:
        plan: "{{ lab_plan }}"

    - name: Refuse a board that differs from the lock  # noqa: run-once[task]
      joulelab.lab.match_lock:
        hosts: "{{ ansible_play_hosts_all | reject('in', groups['meters']) | list }}"
      run_once: true

- name: Leave the measured boards alone
  hosts: "{{ lookup('joulelab.lab.hosts', 'boards') }}"
  become: true
  tasks:
    - name: Close the connection, so that no process of Ansible's is left on the board
      ansible.builtin.meta: reset_connection

- name: Run the study
  hosts: meters
  become: true
  vars:
    __bench: "{{ lab_plan['bench']['name'] }}"
    __study_id: "{{ __shared['id'] | default(__started['id']) | default(__claim['id']) }}"
  tasks:
    - name: Stop here under --check
      ansible.builtin.meta: end_play
      when: ansible_check_mode

    - name: Share the runs among the benches  # noqa: run-once[task]
      joulelab.lab.share:
        plan: "{{ hostvars['localhost']['__plan'] }}"
        results: "{{ lab_results_dir }}"
      when: __bench is not none
      run_once: true
      register: __shared

    - name: Start the runner
      joulelab.lab.start:
        plan: "{{ lab_plan }}"
        study_id: "{{ __claim['id'] | default(none) }}"
        shared_id: "{{ __shared['id'] | default(none) }}"
        results: "{{ lab_results_dir }}"
      when: __claim['next'] | default('start') in ['start', 'resume']
      register: __started

    - name: Watch the study (it goes on if you leave)
      joulelab.lab.watch:
        study_id: "{{ __study_id }}"
        results: "{{ lab_results_dir }}"
        bench: "{{ __bench }}"
        lost: "{{ __started['lost'] | default('') }}"

    # Only site.yml does this, since it puts the keys back whenever it runs or resumes the study.
    - name: Remove your own keys from the gateway
      ansible.builtin.include_role:
        name: joulelab.lab.certificates
        tasks_from: remove_keys
      vars:
        __certificates_gateway: "{{ lab_plan['bench']['places']['gateway'] }}"
        certificates_own_chains: "{{ lab_plan['staged']['own_chains'] }}"
      when:
        - __provisioned | default(false) and lab_plan['staged']['own_chains'] | length > 0
        - "'gateway' in lab_plan['bench']['places']"

    # The bench stays provisioned, so that this playbook can run the study again.
    - name: Say that your own keys stay on the gateway
      ansible.builtin.debug:
        msg: Your own key is still in the gateway's folder /etc/joulelab/certs. site.yml would have removed it.
      when:
        - not __provisioned | default(false) and 'gateway' in lab_plan['bench']['places']
        - lab_plan['staged']['own_chains'] | selectattr('source.key', 'defined') | list | length > 0

    - name: Fetch the results
      joulelab.lab.fetch:
        results: "{{ lab_results_dir }}"
        study_id: "{{ __study_id }}"
        bench: "{{ __bench }}"
      register: __fetched

    - name: Fail unless every run is ok
      ansible.builtin.fail:
        msg: "{{ __fetched['problems'] | join('\n') }}"
      when: __fetched['problems'] | length > 0
