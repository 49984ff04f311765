apiVersion: strata.huybrechts.xyz/v1
kind: environment
meta:
  name: prod
spec:
  variables:
    - {key: tier, store: constant, value: prod}
    - {key: replicas, store: constant, value: 3}
  secrets:
    - {key: cloud_token, store: jenkins, value: shop-cloud-token}
