variable "zone" {
  type = string
}

variable "endpoints" {
  type = map(object({ address = string }))
}

resource "terraform_data" "record" {
  for_each = var.endpoints
  input    = { name = "${each.key}.${var.zone}", address = each.value.address }
}

output "names" {
  value = [for key in keys(terraform_data.record) : "${key}.${var.zone}"]
}
