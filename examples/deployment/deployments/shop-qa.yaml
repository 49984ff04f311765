apiVersion: strata.huybrechts.xyz/v1
kind: deployment
meta:
  name: shop-qa
spec:
  extends: deployments/base.yaml
  environments: [environments/qa.yaml]
