---
# A device's servers work from a copy in RAM, which is removed too.
- name: Remove the folders that have a user's own key
  ansible.builtin.file:
    path: "{{ item[0] }}/{{ item[1] }}"
    state: absent
  loop: "{{ ['/etc/joulelab/certs', '/run/joulelab-device/certs'] | product(__certificates_with_keys) | list }}"
  delegate_to: "{{ __certificates_gateway }}"
  vars:
    # In a delegated task, an address that is made from inventory_hostname would lead to the delegating host.
    ansible_host: "{{ hostvars[__certificates_gateway]['ansible_host'] | default(__certificates_gateway) }}"
    __certificates_with_keys: "{{ certificates_own_chains | selectattr('source.key', 'defined') | map(attribute='name') }}"
  ignore_unreachable: true  # the results must still be fetched
  register: __certificates_removed

- name: Say if a key is still there
  ansible.builtin.debug:
    msg: The gateway does not answer, so your own key is still in its folder /etc/joulelab/certs.
  when: __certificates_removed is unreachable
