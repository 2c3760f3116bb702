---
# Fetch a stopped study as far as it got, and close it, so that site.yml begins it anew.
# If several are open, -e abandon=NAME chooses one.
- name: Check the inventory
  hosts: localhost
  any_errors_fatal: true
  tasks:
    - name: Refuse misspelt variables
      joulelab.lab.spelling:

- name: Abandon a study
  hosts: meters
  become: true
  tasks:
    - name: Copy each bench's part of a shared study
      joulelab.lab.collect:
        results: "{{ lab_results_dir }}"
        name: "{{ abandon | default('') }}"
        abandon: true
      register: __collected

    - name: Refuse while any bench is running it
      ansible.builtin.fail:
        msg: The study is still running. Stop it first, with playbooks/stop.yml.
      when: ansible_play_hosts | map('extract', hostvars, ['__collected', 'running']) | select | list | length > 0

    - name: Fetch and close it
      joulelab.lab.fetch:
        results: "{{ lab_results_dir }}"
        name: "{{ abandon | default('') }}"
        abandon: true
      register: __fetched

    - name: Remove your own keys from the gateway
      ansible.builtin.include_role:
        name: joulelab.lab.certificates
        tasks_from: remove_keys
      vars:
        __certificates_gateway: "{{ __unused['gateway'] }}"
        certificates_own_chains: "{{ __unused['chains'] }}"
      loop: "{{ __fetched['unused_keys'] }}"
      loop_control:
        loop_var: __unused
        label: "{{ __unused['gateway'] }}"
