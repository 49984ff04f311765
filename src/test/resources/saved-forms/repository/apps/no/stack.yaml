name: no
components:
  web:
    type: service
    properties:
      agent: "{{ inputs.agents[0] }}"
      release: "v{{ inputs.release }}"
      typed: 1.10
