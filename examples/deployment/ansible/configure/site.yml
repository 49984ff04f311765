- name: Configure the shop
  hosts: shop
  gather_facts: false
  vars:
    settings: "{{ playbook_dir }}/../../.out/{{ tier }}/shop.conf"
  tasks:
    - name: Write the settings
      ansible.builtin.copy:
        dest: "{{ settings }}"
        mode: "0600"
        content: |
          host={{ database_host }}
          password={{ database_password }}
          replicas={{ replicas }}
          cloud_token={{ cloud_token | default('withheld') }}

    - name: Tell later stages where they are
      ansible.builtin.set_stats:
        data:
          settings_file: "{{ settings | realpath }}"
