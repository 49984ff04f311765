locals {
  d = yamldecode(file("data.yaml")).names.d
}
