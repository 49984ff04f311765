terraform {
  backend "local" {
    path = "../../.states/dev/stacks/monitoring/terraform.tfstate"
  }
}

data "terraform_remote_state" "shop" {
  backend = "local"
  config  = { path = "../../.states/dev/apps/shop/terraform.tfstate" }
}

resource "terraform_data" "probe" {
  for_each = toset(data.terraform_remote_state.shop.outputs.names)
  input    = "https://${each.key}/health"
}
