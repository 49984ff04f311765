variable "repository" {
  description = "The repository on GitHub, as owner/name."
  type        = string

  validation {
    condition     = can(regex("^[\\w.-]+/[\\w.-]+$", var.repository))
    error_message = "Write one repository as owner/name."
  }
}

variable "environment" {
  description = "The environment that this account holds, spelled as in Jenkins."
  type        = string

  validation {
    condition     = can(regex("^[\\w.-]+$", var.environment))
    error_message = "Write one environment, in letters, digits, dots, dashes and underscores."
  }
}

variable "issuer_url" {
  description = "The URL of Jenkins followed by stackorder-oidc, if AWS can reach it. Otherwise set controller_arn."
  type        = string
  default     = null

  validation {
    condition     = var.issuer_url == null || can(regex("^https://[^:?]*[^:?/]$", var.issuer_url))
    error_message = "Write an https URL with no port, and no slash at its end."
  }

  validation {
    condition     = (var.issuer_url == null) != (var.controller_arn == null)
    error_message = "Set either issuer_url or controller_arn."
  }
}

variable "controller_arn" {
  description = "The IAM user or role of the Jenkins controller, if AWS cannot reach Jenkins. No agent may have it."
  type        = string
  default     = null
}

variable "state_bucket" {
  description = "The bucket in this account that holds the environment's states."
  type        = string
}

variable "lock_table" {
  description = "The backend's dynamodb_table, if it does not lock with use_lockfile."
  type        = string
  default     = null
}

variable "plan_policy_arns" {
  description = "What plans may read. Whoever can push a branch gets this."
  type        = set(string)
}

variable "apply_policy_arns" {
  description = "What applies may do."
  type        = set(string)
}
