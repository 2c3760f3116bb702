---
# A part of provision.yml.
- name: Stage the study's own command
  hosts: "{{ lookup('joulelab.lab.hosts', 'command on the gateway', 'command on the client') }}"
  become: true
  tasks:
    - name: Install its files
      joulelab.lab.study_files:
        folder: "{{ lab_plan['folder'] }}"
        names: "{{ lab_plan['staged']['files'] }}"
