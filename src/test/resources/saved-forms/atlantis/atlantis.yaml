version: 3
projects:
  - dir: 007
    workspace: no
    terraform_version: 1.10.0
