apiVersion: strata.huybrechts.xyz/v1
kind: deployment
meta:
  name: shop-prod
spec:
  extends: deployments/base.yaml
  environments: [environments/prod.yaml]
  gates:
    - {name: release, type: approval, scope: [configure]}
