- name: Take the shop down
  hosts: shop
  gather_facts: false
  tasks:
    - name: Remove the settings
      ansible.builtin.file:
        path: "{{ playbook_dir }}/../../.out/{{ tier }}/shop.conf"
        state: absent
