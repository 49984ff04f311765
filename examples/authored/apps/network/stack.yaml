name: network
tags: [platform]

components:
  main:
    type: network
    properties:
      range: 10.0.0.0/16

outputs:
  id:
    value: "{{ components.main.id }}"
    mock: network-0
