apiVersion: strata.huybrechts.xyz/v1
kind: workspace
meta:
  name: shop
spec:
  provisioners:
    - name: network
      provisioner: terraform
      source: {source_path: terraform/network}
      backend:
        type: local
        configuration:
          path: ../../.out/${var:tier}/network.tfstate
    - name: configure
      provisioner: ansible
      source: {source_path: ansible/configure}
    - name: verify
      provisioner: script
      source: {source_path: scripts/verify}
