tool: tofu
tool_version: 1.10
stacks:
  backends: [s3, local]
env:
  TF_VAR_country: no
  TF_VAR_agent: 007
  TF_VAR_release: 1.10
