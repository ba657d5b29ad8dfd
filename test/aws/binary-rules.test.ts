// A sample of each kind of row, through the official binary. Each start of it is slow, so the samples share their runs.
import { useAws } from '../support/aws';
import { installed } from '../support/installed';
import { oneLine, project, type Project } from '../support/project';

const aws = useAws();

const allowing = (action: string) =>
  `jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Principal = "*", Action = ${action} }] })`;

const MAIN = `
variable "step" { default = 1 }

resource "aws_ecr_repository" "app" { name = "app" }
resource "aws_ecr_repository_policy" "app" {
  repository = aws_ecr_repository.app.name
  policy     = ${allowing('"ecr:ListImages"')}
}
resource "aws_ecr_repository_policy" "agreeing" {
  repository = "app"
  policy     = ${allowing('["ECR:listimages"]')}
  depends_on = [aws_ecr_repository_policy.app]
}

resource "aws_cloudwatch_log_group" "app" { name = "app" }
resource "aws_cloudwatch_log_metric_filter" "load" {
  log_group_name = aws_cloudwatch_log_group.app.name
  name           = "load"
  pattern        = "GET"
  metric_transformation {
    namespace = "App"
    name      = "Load"
    value     = "1"
  }
  lifecycle { create_before_destroy = true }
}

# These two have one identity.
resource "aws_cloudwatch_event_bus" "orders" { name = "orders" }
resource "aws_cloudwatch_event_rule" "all" {
  for_each       = toset(var.step == 1 ? ["default", "orders"] : ["default"])
  name           = "all"
  event_bus_name = each.key
  event_pattern  = jsonencode({ source = ["shop"] })
  depends_on     = [aws_cloudwatch_event_bus.orders]
}

resource "aws_vpc" "main" {
  count      = 2
  cidr_block = "10.\${count.index}.0.0/16"
}
resource "aws_vpc_peering_connection" "both" {
  vpc_id      = aws_vpc.main[0].id
  peer_vpc_id = aws_vpc.main[1].id
}
resource "aws_vpc_peering_connection_accepter" "both" {
  vpc_peering_connection_id = aws_vpc_peering_connection.both.id
  auto_accept               = true
}
output "peering" { value = aws_vpc_peering_connection.both.accept_status }

resource "aws_security_group" "web" {
  vpc_id = aws_vpc.main[0].id
  dynamic "ingress" {
    for_each = []
    content {
      protocol  = "tcp"
      from_port = 22
      to_port   = 22
    }
  }
}
resource "aws_vpc_security_group_ingress_rule" "https" {
  security_group_id = aws_security_group.web.id
  ip_protocol       = "-1"
  cidr_ipv4         = "10.0.0.0/8"
}
output "rules" { value = length(aws_security_group.web.ingress) }

resource "aws_internet_gateway" "main" { vpc_id = aws_vpc.main[0].id }
resource "aws_route_table" "main" {
  vpc_id = aws_vpc.main[0].id
  dynamic "route" {
    for_each = var.step == 1 ? [] : [1]
    content {
      cidr_block = "0.0.0.0/0"
      gateway_id = aws_internet_gateway.main.id
    }
  }
}
resource "aws_route" "out" {
  count                  = var.step == 1 ? 1 : 0
  route_table_id         = aws_route_table.main.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.main.id
}

resource "aws_iam_group" "staff" { name = "staff" }
resource "aws_iam_user" "ada" { name = "ada" }
resource "aws_iam_group_membership" "staff" {
  name  = "staff"
  group = aws_iam_group.staff.name
  users = [aws_iam_user.ada.name]
}

resource "aws_s3_bucket" "site" { bucket = "site" }
resource "aws_s3_object" "page" {
  bucket = aws_s3_bucket.site.bucket
  key    = "index.html"
  source = "index.html"
}

resource "aws_ecr_repository" "worded" {
  for_each = toset(["reworded", "edited"])
  name     = each.key
}
resource "aws_ecr_repository_policy" "worded" {
  for_each   = aws_ecr_repository.worded
  repository = each.value.name
  policy     = ${allowing('var.step == 1 ? "ecr:ListImages" : each.key == "edited" ? "ecr:ListImages*" : "ecr:listimages"')}
}

data "aws_service_principal" "logs" {
  service_name = "logs"
  depends_on   = [aws_ecr_repository.app]
}
data "aws_cloudwatch_event_bus" "orders" { name = aws_cloudwatch_event_bus.orders.name }
`;

const RIVALS = `
resource "aws_s3_bucket" "new" { bucket_prefix = "new" }
resource "aws_s3_bucket_versioning" "new" {
  for_each = toset(["Enabled", "Suspended"])
  bucket   = aws_s3_bucket.new.id
  versioning_configuration { status = each.key }
}
resource "aws_s3_bucket_request_payment_configuration" "agreeing" {
  count                 = 2
  bucket                = aws_s3_bucket.new.id
  payer                 = "Requester"
  expected_bucket_owner = count.index == 0 ? null : "123456789012"
}
resource "aws_ecr_registry_scanning_configuration" "by_region" {
  for_each  = { eu-west-1 = "BASIC", eu-west-2 = "ENHANCED" }
  region    = each.key
  scan_type = each.value
}
resource "aws_iam_account_password_policy" "one" {
  count                   = 2
  minimum_password_length = 12 + count.index
}
resource "aws_route_table" "listing" {
  vpc_id = aws_vpc.main[0].id
  route {
    ipv6_cidr_block = "::/0"
    gateway_id      = aws_internet_gateway.main.id
  }
  route {
    cidr_block = "10.8.0.0/16"
    gateway_id = aws_internet_gateway.main.id
  }
}
resource "aws_route" "listed" {
  route_table_id              = aws_route_table.listing.id
  destination_ipv6_cidr_block = "::/0"
  gateway_id                  = aws_internet_gateway.main.id
}
resource "aws_route" "unlisted" {
  route_table_id         = aws_route_table.listing.id
  destination_cidr_block = "10.9.0.0/16"
  gateway_id             = aws_internet_gateway.main.id
}
resource "aws_iam_group_membership" "others" {
  name  = "others"
  group = "STAFF"
  users = ["grace"]
}
`;

let p: Project;

beforeAll(async () => {
  // The binary puts the account in front of some hosts. As a proxy, the emulator's front answers for any name.
  const proxy = { HTTP_PROXY: aws.env.AWS_ENDPOINT_URL, NO_PROXY: '127.0.0.1' };
  p = project({ 'main.tf': MAIN, 'index.html': 'first' }, { ...aws.env, ...proxy });
  await p.ok('init', `-plugin-dir=${installed('provider-binaries', 'aws')}`);
  await p.apply();
}, 600_000);

test('an object shows what was made in it, or beside it, after the same apply', () => {
  expect(p.state().outputs).toMatchObject({ rules: { value: 1 }, peering: { value: 'active' } });
});

test('two owners are refused, and the nearest blocks that agree are not', async () => {
  p.write('rivals.tf', RIVALS);
  const errors = (await p.refuses('plan', '-refresh=false')).split('Error: ').slice(1).map(oneLine);
  p.remove('rivals.tf');
  const named = errors.map((text) => [...new Set(text.match(/aws_\w+\.\w+/g))].sort().join(' '));
  expect(named.map((text) => text.replace(/aws_/g, '')).sort()).toEqual([
    'iam_account_password_policy.one',
    'iam_group_membership.others iam_group_membership.staff',
    'route.unlisted route_table.listing',
    's3_bucket_versioning.new',
  ]);
});

describe('an apply that replaces, moves and rewords', () => {
  let changes: Record<string, any>;
  let calls: string[];

  beforeAll(async () => {
    p.write('index.html', 'second');
    p.edit('main.tf', '{ name = "orders" }', '{\n name = "orders"\n tags = { Team = "shop" }\n}');
    p.write('bus.tf', 'resource "terraform_data" "bus" { input = data.aws_cloudwatch_event_bus.orders.arn }');
    const replaced = ['aws_ecr_repository.app', 'aws_cloudwatch_log_metric_filter.load', 'aws_iam_user.ada'];
    const plan = await p.plan('-var=step=2', ...replaced.map((each) => `-replace=${each}`));
    changes = Object.fromEntries(plan.resource_changes.map(({ address, change }: any) => [address, change]));
    await aws.calls();
    await p.ok('apply', '.test.plan');
    calls = await aws.calls();
  });

  const actionOn = (address: string) => changes[address]?.actions.join('-');

  test('replaces what lives in a replaced object, and writes again what links to one', () => {
    expect(actionOn('aws_ecr_repository_policy.app')).toBe('delete-create');
    expect(actionOn('aws_iam_group_membership.staff')).toBe('update');
    expect(calls).toContain('iam:AddUserToGroup');
  });

  test('skips the delete of what another block keeps, and no other', () => {
    expect(actionOn('aws_cloudwatch_log_metric_filter.load')).toBe('create-delete');
    expect(actionOn('aws_route.out[0]')).toBe('delete');
    expect(calls.filter((call) => /Delete(MetricFilter|Route|Rule)/.test(call))).toEqual(['events:DeleteRule']);
  });

  test("takes a file's new contents and a real edit for changes, and a rewording for none", () => {
    expect(actionOn('aws_s3_object.page')).toBe('update');
    expect(actionOn('aws_ecr_repository_policy.worded["edited"]')).toBe('update');
    expect(actionOn('aws_ecr_repository_policy.worded["reworded"]')).toBe('no-op');
  });

  test("knows what follows from a data source's arguments", () => {
    expect(actionOn('data.aws_service_principal.logs')).not.toBe('read');
    expect(actionOn('data.aws_cloudwatch_event_bus.orders')).toBe('read');
    expect(changes['terraform_data.bus'].after.input).toMatch(/:event-bus\/orders$/);
  });

  test('leaves nothing to do, and no drift', async () => {
    expect((await p.expectQuiet('-var=step=2')).stdout).not.toContain('outside');
  });
});
