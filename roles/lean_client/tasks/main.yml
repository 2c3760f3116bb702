---
- name: Install a compiler and OpenSSL's headers
  joulelab.lab.packages:
    names: [gcc, libc6-dev, libssl-dev]

- name: Build the client
  joulelab.lab.program:
    source: "{{ role_path }}/files"
    dest: /opt/joulelab/lean-client
    libraries: [ssl, crypto]
