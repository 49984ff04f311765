variable "name" {
  type = string
}

variable "environment" {
  type = string
}

variable "replicas" {
  type = number
}

resource "terraform_data" "replica" {
  count = var.replicas
  input = "${var.name}-${var.environment}-${count.index}"
}

# The keys are known when planning. The addresses are not.
output "endpoints" {
  value = { for index, replica in terraform_data.replica : "${var.name}-${index}" => { address = replica.id } }
}
