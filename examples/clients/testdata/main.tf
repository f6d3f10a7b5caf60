terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

# With a recent provider AWS_ENDPOINT_URL alone will do, but an old one would ignore it and call AWS.
provider "aws" {
  endpoints {
    autoscaling = var.endpoint
    ec2         = var.endpoint
    iam         = var.endpoint
    sts         = var.endpoint
  }
}

variable "endpoint" {
  type = string
}

variable "size" {
  type = number
}

variable "image" {
  type    = string
  default = "ami-12345678"
}

data "aws_subnets" "default" {
  filter {
    name   = "availability-zone"
    values = ["us-east-1a", "us-east-1b"]
  }
}

resource "aws_launch_template" "web" {
  name_prefix            = "web-"
  description            = "Web <servers> & more"
  image_id               = var.image
  instance_type          = "t3.micro"
  user_data              = base64encode("#!/bin/sh\n")
  ebs_optimized          = true
  update_default_version = true
  tags                   = { team = "web" }

  block_device_mappings {
    device_name = "/dev/xvda"
    ebs {
      volume_size           = 20
      volume_type           = "gp3"
      encrypted             = true
      delete_on_termination = true
    }
  }
  credit_specification {
    cpu_credits = "standard"
  }
  iam_instance_profile {
    name = "web"
  }
  metadata_options {
    http_tokens                 = "required"
    http_put_response_hop_limit = 2
  }
  network_interfaces {
    associate_public_ip_address = false
    security_groups             = ["sg-12345678"]
  }
  tag_specifications {
    resource_type = "volume"
    tags          = { backup = "" }
  }
}

resource "aws_autoscaling_group" "web" {
  name                = "web"
  min_size            = 0
  desired_capacity    = var.size
  max_size            = 5
  vpc_zone_identifier = data.aws_subnets.default.ids

  launch_template {
    id      = aws_launch_template.web.id
    version = aws_launch_template.web.latest_version
  }
  tag {
    key                 = "team"
    value               = "web"
    propagate_at_launch = true
  }
}

resource "aws_autoscaling_lifecycle_hook" "drain" {
  name                   = "drain"
  autoscaling_group_name = aws_autoscaling_group.web.name
  lifecycle_transition   = "autoscaling:EC2_INSTANCE_TERMINATING"
  heartbeat_timeout      = 30
  default_result         = "CONTINUE"
}
