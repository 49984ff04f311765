backend:
  type: local
  path: state
tools:
  tofu:
    version: 1.10
module_mappings:
  service:
    source: {source: local, data: {path: modules/service}}
