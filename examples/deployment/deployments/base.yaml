apiVersion: strata.huybrechts.xyz/v1
kind: deployment
meta:
  name: shop-base
spec:
  partial: true
  workspace: {name: shop, file: workspace.yaml}
  environments: [environments/common.yaml]
  locking: {enabled: true, wait_timeout: 10m}
  stages:
    - name: network
      provisioner: network
      scope: infra
      secrets: [cloud_token]
    - name: configure
      provisioner: configure
      scope: apps
      depends_on: network
      secrets: [database_password] # a sensitive output of network
    - name: verify
      provisioner: verify
      scope: apps
      depends_on: configure
      enabled: ${feature:smoke_test}
      timeouts: {apply: 60}
