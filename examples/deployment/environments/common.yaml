apiVersion: strata.huybrechts.xyz/v1
kind: environment
meta:
  name: common
spec:
  variables:
    - {key: replicas, store: constant, value: 1}
  features:
    - {key: smoke_test, store: constant, value: true}
