---
# Four virtual benches, which share a study's runs: ansible-playbook site.yml -i inventory/virtual-benches.yml
# They share this machine's CPUs too, so they suit a study at a fixed request rate.
all:
  vars:
    lab_state_dir: "{{ lab_dir }}/.lab/virtual"
    lab_bench: "{{ inventory_hostname | regex_search('[0-9]+$') }}"

virtual:
  children:
    gateways:
    clients:
    meters:
  vars:
    ansible_host: "{{ lookup('joulelab.lab.virtual', inventory_hostname, 'address') }}"
    board_model: debian
    board_time_pools: []  # containers have their host's clock

gateways:
  hosts:
    gateway[1:4]:

clients:
  hosts:
    client[1:4]:

meters:
  hosts:
    meter[1:4]:
  vars:
    meter_channels:
      - name: "gateway{{ lab_bench }}"
        address: "0x40"
        period_s: 0.004
        max_gap_s: 0.5
        emulate:
          cpu_counter: "{{ lookup('joulelab.lab.virtual', 'gateway' ~ lab_bench, 'cpu_counter') }}"
          idle_w: 1.2
          core_w: 0.6
          cores: 4
      - name: "client{{ lab_bench }}"
        address: "0x41"
        period_s: 0.004
        max_gap_s: 0.5
        emulate:
          cpu_counter: "{{ lookup('joulelab.lab.virtual', 'client' ~ lab_bench, 'cpu_counter') }}"
          idle_w: 1.2
          core_w: 0.6
          cores: 4
