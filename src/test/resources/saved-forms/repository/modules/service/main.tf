variable "agent" {}
variable "release" {}
variable "typed" {
  type = string
}
