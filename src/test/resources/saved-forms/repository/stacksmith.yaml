vars:
  - source: local
    data: {path: inputs.yaml}
