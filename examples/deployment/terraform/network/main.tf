terraform {
  backend "local" {}
}

variable "tier" {
  type = string
}

variable "cloud_token" {
  type      = string
  sensitive = true
}

resource "terraform_data" "database" {
  input = "db.${var.tier}.shop.example"
}

output "database_host" {
  value = terraform_data.database.output
}

output "database_password" {
  value     = sha256("${var.cloud_token}${terraform_data.database.id}")
  sensitive = true
}
