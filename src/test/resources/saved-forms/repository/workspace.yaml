apiVersion: strata.huybrechts.xyz/v1
kind: workspace
meta:
  name: shop
spec:
  provisioners:
    - name: script
      provisioner: script
      source: {source_path: scripts}
