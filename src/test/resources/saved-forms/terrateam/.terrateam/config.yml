engine:
  name: tofu
  version: 1.10.0
dirs:
  007:
    workspaces:
      no: {}
