tool: tofu
stacks:
  backends: [local]
