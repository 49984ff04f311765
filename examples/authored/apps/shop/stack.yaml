name: shop
tags: [apps]
depends_on: [network]

components:
{% for name, service in inputs.services.items() %}
  {{ name }}:
    type: service
    properties:
      name: {{ name | tojson }}
      replicas: {{ service.replicas }}
{% endfor %}
  web-dns:
    type: dns_records
    properties:
      endpoints: "{{ components.web.endpoints }}"

outputs:
  names:
    value: '{{ components["web-dns"].names }}'
    mock: [web.example.test]

operations:
  announce:
    use: announce
    with:
      names: '{{ components["web-dns"].names }}'
