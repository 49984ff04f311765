repository   = "acme/infra"
environment  = "production"
state_bucket = "acme-production-state"

# If AWS cannot reach Jenkins, set controller_arn in place of this.
issuer_url = "https://jenkins.example.com/stackorder-oidc"

plan_policy_arns  = ["arn:aws:iam::aws:policy/ReadOnlyAccess"]
apply_policy_arns = ["arn:aws:iam::aws:policy/AdministratorAccess"]
