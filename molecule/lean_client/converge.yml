---
- name: Converge
  hosts: board
  become: true
  roles:
    - role: joulelab.lab.lean_client
