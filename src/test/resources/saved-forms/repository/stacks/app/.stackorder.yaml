backend_config:
  - state.tfbackend
  - key=app/{{ .Instance }}
instances:
  no:
  007:
  1.10:
