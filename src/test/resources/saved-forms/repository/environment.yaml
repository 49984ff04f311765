apiVersion: strata.huybrechts.xyz/v1
kind: environment
meta:
  name: shop
spec:
  variables:
    - {key: release, store: constant, value: 1.10}
    - {key: agent, store: constant, value: 007}
