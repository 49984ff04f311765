terraform {
  backend "s3" {
    bucket = "state"
    key    = "no/007/1.10/a/b/c/d"
  }
}
