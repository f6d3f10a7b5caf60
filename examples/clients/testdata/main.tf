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
    elbv2       = var.endpoint
    iam         = var.endpoint
    sqs         = var.endpoint
    ssm         = var.endpoint
    sts         = var.endpoint
  }
}

variable "endpoint" {
  type = string
}

variable "size" {
  type = number
}

variable "ubuntu" {
  type    = bool
  default = false
}

data "aws_ssm_parameter" "amazon_linux" {
  name = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64"
}

data "aws_ami" "ubuntu" {
  most_recent = true
  owners      = ["099720109477"]
  filter {
    name   = "name"
    values = ["ubuntu/images/*/ubuntu-noble-24.04-amd64-server-*"]
  }
}

data "aws_availability_zones" "all" {
  state = "available"
}

resource "aws_vpc" "web" {
  cidr_block           = "10.0.0.0/16"
  enable_dns_hostnames = true
  tags                 = { Name = "web" }
}

resource "aws_subnet" "web" {
  count                   = 2
  vpc_id                  = aws_vpc.web.id
  cidr_block              = cidrsubnet(aws_vpc.web.cidr_block, 8, count.index)
  availability_zone       = data.aws_availability_zones.all.names[count.index]
  map_public_ip_on_launch = count.index == 0
}

resource "aws_internet_gateway" "web" {
  vpc_id = aws_vpc.web.id
}

resource "aws_route_table" "web" {
  vpc_id = aws_vpc.web.id
  tags   = { Name = "web" }
}

resource "aws_route" "out" {
  route_table_id         = aws_route_table.web.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.web.id
}

resource "aws_route_table_association" "web" {
  count          = 2
  route_table_id = aws_route_table.web.id
  subnet_id      = aws_subnet.web[count.index].id
}

resource "aws_security_group" "web" {
  name_prefix = "web-"
  vpc_id      = aws_vpc.web.id

  ingress {
    description = "HTTP"
    protocol    = "tcp"
    from_port   = 80
    to_port     = 80
    cidr_blocks = [aws_vpc.web.cidr_block]
    self        = true
  }
  egress {
    protocol         = "-1"
    from_port        = 0
    to_port          = 0
    cidr_blocks      = ["0.0.0.0/0"]
    ipv6_cidr_blocks = ["::/0"]
  }
}

resource "aws_vpc_security_group_ingress_rule" "ssh" {
  security_group_id            = aws_vpc.web.default_security_group_id
  referenced_security_group_id = aws_security_group.web.id
  ip_protocol                  = "tcp"
  from_port                    = 22
  to_port                      = 22
}

resource "aws_lb_target_group" "web" {
  name                 = "web"
  vpc_id               = aws_vpc.web.id
  protocol             = "HTTP"
  port                 = 80
  deregistration_delay = 30

  health_check {
    path = "/healthz"
  }
}

resource "aws_sqs_queue" "drain" {
  name = "drain"
}

resource "aws_launch_template" "web" {
  name_prefix            = "web-"
  description            = "Web <servers> & more"
  image_id               = var.ubuntu ? data.aws_ami.ubuntu.id : data.aws_ssm_parameter.amazon_linux.insecure_value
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
    security_groups             = [aws_security_group.web.id]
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
  vpc_zone_identifier = aws_subnet.web[*].id
  target_group_arns   = [aws_lb_target_group.web.arn]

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
  name                    = "drain"
  autoscaling_group_name  = aws_autoscaling_group.web.name
  lifecycle_transition    = "autoscaling:EC2_INSTANCE_TERMINATING"
  heartbeat_timeout       = 30
  default_result          = "CONTINUE"
  notification_target_arn = aws_sqs_queue.drain.arn
  role_arn                = "arn:aws:iam::123456789012:role/drain"
}

resource "aws_autoscaling_policy" "cpu" {
  name                   = "cpu"
  autoscaling_group_name = aws_autoscaling_group.web.name
  policy_type            = "TargetTrackingScaling"

  target_tracking_configuration {
    target_value = 50
    predefined_metric_specification {
      predefined_metric_type = "ASGAverageCPUUtilization"
    }
  }
}
