output "role_arns" {
  description = "For the identities' forms in Jenkins."
  value       = { for mode, role in aws_iam_role.this : mode => role.arn }
}

output "identities" {
  description = "For the repository's identities in Configuration as Code."
  value = yamlencode([
    for mode, role in aws_iam_role.this : {
      mode        = mode
      environment = var.environment
      credentials = [{ (local.uses_tokens ? "awsOidc" : "awsRole") = { roleArn = role.arn } }]
    }
  ])
}
