terraform {
  required_version = ">= 1.9"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = ">= 5.81"
    }
  }
}

data "aws_caller_identity" "this" {}
data "aws_partition" "this" {}

locals {
  uses_tokens = var.issuer_url != null
  partition   = data.aws_partition.this.partition
  bucket      = "arn:${local.partition}:s3:::${var.state_bucket}"

  # For each role: the modes whose tokens it accepts, and the objects that it may write in the bucket.
  roles = {
    plan  = { modes = ["plan", "drift"], writes = "*.tflock" }
    apply = { modes = ["apply"], writes = "*" }
  }
}

resource "aws_iam_openid_connect_provider" "jenkins" {
  count = local.uses_tokens ? 1 : 0

  url            = var.issuer_url
  client_id_list = ["sts.amazonaws.com"]
}

data "aws_iam_policy_document" "trust" {
  for_each = local.roles

  dynamic "statement" {
    for_each = aws_iam_openid_connect_provider.jenkins

    content {
      actions = ["sts:AssumeRoleWithWebIdentity"]

      principals {
        type        = "Federated"
        identifiers = [statement.value.arn]
      }

      condition {
        test     = "StringEquals"
        variable = "${trimprefix(var.issuer_url, "https://")}:aud"
        values   = ["sts.amazonaws.com"]
      }

      # The controller signs a token that ends in mode:apply only for an apply that is allowed and approved.
      condition {
        test     = "StringEquals"
        variable = "${trimprefix(var.issuer_url, "https://")}:sub"
        values = [
          for mode in each.value.modes : "repo:${lower(var.repository)}:environment:${var.environment}:mode:${mode}"
        ]
      }
    }
  }

  dynamic "statement" {
    for_each = local.uses_tokens ? [] : [var.controller_arn]

    content {
      actions = ["sts:AssumeRole"]

      principals {
        type        = "AWS"
        identifiers = [statement.value]
      }
    }
  }
}

data "aws_iam_policy_document" "state" {
  for_each = local.roles

  statement {
    actions   = ["s3:ListBucket", "s3:GetObject"]
    resources = [local.bucket, "${local.bucket}/*"]
  }

  statement {
    actions   = ["s3:PutObject", "s3:DeleteObject"]
    resources = ["${local.bucket}/${each.value.writes}"]
  }

  dynamic "statement" {
    for_each = var.lock_table == null ? [] : [var.lock_table]

    content {
      actions   = ["dynamodb:DescribeTable", "dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:DeleteItem"]
      resources = ["arn:${local.partition}:dynamodb:*:${data.aws_caller_identity.this.account_id}:table/${statement.value}"]
    }
  }
}

resource "aws_iam_role" "this" {
  for_each = local.roles

  name               = "stackorder-${var.environment}-${each.key}"
  assume_role_policy = data.aws_iam_policy_document.trust[each.key].json
}

resource "aws_iam_role_policy" "state" {
  for_each = local.roles

  name   = "state"
  role   = aws_iam_role.this[each.key].name
  policy = data.aws_iam_policy_document.state[each.key].json
}

resource "aws_iam_role_policy_attachment" "plan" {
  for_each = var.plan_policy_arns

  role       = aws_iam_role.this["plan"].name
  policy_arn = each.value
}

resource "aws_iam_role_policy_attachment" "apply" {
  for_each = var.apply_policy_arns

  role       = aws_iam_role.this["apply"].name
  policy_arn = each.value
}
