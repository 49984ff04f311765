apiVersion: strata.huybrechts.xyz/v1
kind: environment
meta:
  name: qa
spec:
  variables:
    - {key: tier, store: constant, value: qa}
  secrets:
    # Written out so that the example runs anywhere. A real secret belongs in a store, as in prod.yaml.
    - {key: cloud_token, store: constant, value: example-qa-token}
