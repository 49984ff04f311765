terragrunt:
  root: live
projects:
  - name: no
    dir: 007
