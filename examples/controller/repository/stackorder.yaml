version: 1

environments:
  stacks/staging/: staging
  stacks/production/: production

apply:
  require_approvals: 1
