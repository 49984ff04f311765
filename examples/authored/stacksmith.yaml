vars:
  - source: local
    data: {path: vars/common.yaml}
