backend:
  script:
    source: local
    data: {path: scripts/resolve_backend.py}

var_validations:
  environment:
    inline: |
      def validate(value, **context):
          return value in ("dev", "prod")

module_mappings:
  network:
    source: {source: local, data: {path: modules/network}}
    properties:
      range: {mapped_to: cidr}
    outputs:
      id: {mapped_from: network_id}
  service:
    source: {source: local, data: {path: modules/service}}
    tags: [compute]
    auto_inject_inputs: true
    auto_expose_outputs: true
    properties:
      name:
        transform: {jinja: "{{ stack.name }}-{{ property.value | lower }}"}
      replicas: {default: 1}
  dns_records:
    source: {source: local, data: {path: modules/dns}}
    auto_inject_inputs: true
    outputs:
      names: {}

plan_validations:
  keeps-resources:
    rule:
      inline: |
        def validate(plan, **context):
            gone = [c["address"] for c in plan.get("resource_changes", []) if "delete" in c["change"]["actions"]]
            return {"status": "warn", "message": "It deletes " + ", ".join(gone)} if gone else "pass"

operations:
  announce:
    runner: local
    trigger: after_apply
    command: [sh, -c, 'echo "Now serving $NAMES"']
    stream_output: true
    inputs:
      names: {required: true}
    environment: {NAMES: names}
