---
# Provision the bench, run a study on it, and fetch the results: ansible-playbook site.yml -e study=quick
- name: Site
  ansible.builtin.import_playbook: playbooks/site.yml
