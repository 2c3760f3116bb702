---
# Fetch what there is, and write its report. A study that is running goes on.
- name: Check the inventory
  hosts: localhost
  any_errors_fatal: true
  tasks:
    - name: Refuse misspelt variables
      joulelab.lab.spelling:

- name: Fetch results
  hosts: meters
  become: true
  tasks:
    - name: Copy each bench's part of a shared study
      joulelab.lab.collect:
        results: "{{ lab_results_dir }}"

    - name: Fetch every open study
      joulelab.lab.fetch:
        results: "{{ lab_results_dir }}"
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
