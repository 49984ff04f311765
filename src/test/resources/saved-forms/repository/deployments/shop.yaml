apiVersion: strata.huybrechts.xyz/v1
kind: deployment
meta:
  name: shop
spec:
  workspace: {name: shop, file: workspace.yaml}
  environments: [environment.yaml]
  stages:
    - name: no
      provisioner: script
    - name: off
      provisioner: script
      depends_on: no
