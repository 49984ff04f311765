terraform {
  backend "s3" {}
}

data "terraform_remote_state" "agent" {
  backend = "s3"
  config = {
    bucket = "state"
    key    = join("/", [var.country, var.agent, var.release, var.a, var.b, local.c, local.d])
  }
}
