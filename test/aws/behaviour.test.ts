import { IAM } from '@aws-sdk/client-iam';
import { KMS } from '@aws-sdk/client-kms';
import { Lambda } from '@aws-sdk/client-lambda';
import { useAws } from '../support/aws';
import { oneLine, type Project } from '../support/project';
import { until } from '../support/waiting';
import { attributesIn, files, lambdaPackage } from './cases';
import { ROLE, configuredFor, count, lambdaWith } from './configuration';

const aws = useAws();
beforeEach(() => aws.reset());

const configured = configuredFor(aws);
const denied = (call: string) => ({
  call,
  times: 1,
  status: 403,
  code: 'AccessDeniedException',
  message: 'not for you',
});

function forgetNotes(p: Project) {
  p.write(
    'terraform.tfstate',
    JSON.stringify(p.state(), (key, value) => (key === 'tsiac' ? undefined : value)),
  );
}

describe('a ciphertext', () => {
  const [FIRST, SECOND] = ['-var=secret=first-s3cret', '-var=secret=second-s3cret'];
  const WRITE_ONLY = `variable "secret" { ephemeral = true }
    resource "aws_kms_key" "app" {}
    resource "aws_kms_ciphertext" "app" {
      key_id       = aws_kms_key.app.key_id
      plaintext_wo = var.secret
    }`;

  test('from the data source redeploys a function only when the secret changes', async () => {
    const p = configured(`variable "secret" { sensitive = true }
      resource "aws_kms_key" "app" {}
      data "aws_kms_ciphertext" "app" {
        key_id    = aws_kms_key.app.key_id
        plaintext = var.secret
      }
      ${lambdaWith('environment {\n variables = { KEY = data.aws_kms_ciphertext.app.ciphertext_blob }\n}')}`);
    await p.apply(FIRST);
    await p.expectQuiet(FIRST);
    expect(await p.changes(SECOND)).toEqual(['aws_lambda_function.app:update']);
    await p.apply(SECOND);
    const { Environment } = await new Lambda(aws.clientSettings).getFunctionConfiguration({ FunctionName: 'app' });
    const opened = await new KMS(aws.clientSettings).decrypt({
      CiphertextBlob: Buffer.from(Environment!.Variables!.KEY, 'base64'),
    });
    expect(Buffer.from(opened.Plaintext!).toString()).toBe('second-s3cret');
    expect(p.printed).not.toContain('s3cret');
  });

  test('is made again when its alias moves, here or outside', async () => {
    const p = configured(`variable "active" { default = 0 }
resource "aws_kms_key" "app" { count = 2 }
resource "aws_kms_alias" "app" {
  name          = "alias/app"
  target_key_id = aws_kms_key.app[var.active].id
}
resource "aws_kms_ciphertext" "app" {
  key_id    = aws_kms_alias.app.name
  plaintext = "s3cret"
}`);
    await p.apply();
    const { output } = await p.apply('-var=active=1', '-verify');
    expect(output).toContain('because its key_id uses aws_kms_alias.app, and aws_kms_alias.app is updated');
    const [stored, kms] = [attributesIn(p.state()), new KMS(aws.clientSettings)];
    const CiphertextBlob = Buffer.from(stored.get('aws_kms_ciphertext.app')!.ciphertext_blob, 'base64');
    expect((await kms.decrypt({ CiphertextBlob })).KeyId).toBe(stored.get('aws_kms_alias.app')!.target_key_arn);

    await kms.updateAlias({ AliasName: 'alias/app', TargetKeyId: stored.get('aws_kms_key.app')!.id });
    expect((await p.ok('plan')).output).toMatch(/aws_kms_ciphertext.app must be replaced[^]*The alias has moved/);
  });

  test('notices a new write-only secret by a digest, with no call and no plaintext in the state', async () => {
    const p = configured(WRITE_ONLY);
    await p.apply(FIRST);
    await p.expectQuiet(FIRST);
    expect(await p.changes(SECOND)).toEqual(['aws_kms_ciphertext.app:delete-create']);
    expect(await aws.calls()).not.toContain('kms:Decrypt');
    expect(p.read('terraform.tfstate') + p.printed).not.toContain('s3cret');
  });

  test('without a digest is compared by decrypting, and stays with a warning if that is denied', async () => {
    const p = configured(WRITE_ONLY);
    await p.apply(FIRST);
    forgetNotes(p);
    expect(await p.changes(SECOND)).toEqual(['aws_kms_ciphertext.app:delete-create']);
    await aws.set({ faults: [denied('kms:Decrypt')] });
    await p.expectQuiet(SECOND);
    expect(p.printed).toContain('Cannot tell whether plaintext_wo changed');
    await p.apply(FIRST);
    expect(p.read('terraform.tfstate')).toContain('scrypt:');
  });
});

describe('against an AWS that lags, pages and refuses', () => {
  test('a new role is used at once, and a policy on a later page is found', async () => {
    await aws.set({ strict: true, faults: [{ call: 'iam:CreateRole', times: 2, status: 400, code: 'Throttling' }] });
    const p = configured(`${lambdaWith()}
      resource "aws_iam_policy" "app" {
        count  = 5
        policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:*", Resource = "arn:aws:s3:::a+b%20c" }] })
      }
      resource "aws_iam_role_policy_attachment" "app" {
        count      = 5
        role       = aws_iam_role.app.name
        policy_arn = aws_iam_policy.app[count.index].arn
      }`);
    await p.apply();
    expect(count(await aws.calls(), 'iam:CreateRole')).toBe(3);
    await p.expectQuiet();
    await p.destroy();
    expect((await new IAM(aws.clientSettings).listRoles()).Roles).toEqual([]);
  });

  test('a refresh makes no call twice, and none to STS', async () => {
    const p = configured(`${lambdaWith()}\nresource "aws_kms_key" "app" {}`);
    await p.apply();
    await aws.calls();
    await p.expectQuiet();
    const calls = await aws.calls();
    expect(calls).toContain('kms:DescribeKey');
    expect(calls).toEqual([...new Set(calls)].filter((call) => !call.startsWith('sts:')));
  });

  test('a denied read is an error that names the resource, the call and the reason', async () => {
    const p = configured('resource "aws_kms_key" "app" {}');
    await p.apply();
    await aws.set({ faults: [denied('kms:GetKeyPolicy')] });
    expect(oneLine(await p.refuses('plan'))).toMatch(
      /aws_kms_key.*app.*kms:GetKeyPolicy failed with AccessDeniedException: not for you/,
    );
  });

  test('a create that fails after the object exists leaves it in the state, tainted', async () => {
    const p = configured('resource "aws_kms_key" "app" { enable_key_rotation = true }');
    await aws.set({ faults: [denied('kms:EnableKeyRotation')] });
    await p.refuses('apply', '-auto-approve');
    expect(await p.changes()).toEqual(['aws_kms_key.app:delete-create']);
  });

  test('a create that took effect and was never answered is adopted by the run after the kill', async () => {
    const p = configured(ROLE);
    await aws.set({ faults: [{ call: 'iam:CreateRole', times: 1, hang: true }] });
    const { child, result } = p.start('apply', '-auto-approve');
    const iam = new IAM(aws.clientSettings);
    await until(
      async () => (await iam.listRoles()).Roles!.length > 0,
      () => `The role never appeared:\n${p.printed}`,
    );
    child.kill('SIGKILL');
    await result;
    expect((await p.apply('-verify')).output).toContain('was adopted');
    expect([...attributesIn(p.state()).keys()]).toEqual(['aws_iam_role.app']);
  });

  test('an update that fails halfway records what took effect, and the next apply does the rest', async () => {
    const p = configured(`variable "limit" { default = 10 }\n${lambdaWith('timeout = var.limit\npublish = true')}`);
    await p.apply();
    p.write('app.zip', files['next.zip']);
    const fails = async (call: string) => {
      await aws.set({ faults: [denied(call)] });
      await p.refuses('apply', '-auto-approve', '-var=limit=20');
      return attributesIn(p.state()).get('aws_lambda_function.app')!;
    };
    const before = attributesIn(p.state()).get('aws_lambda_function.app')!;
    const halfway = await fails('lambda:PUT /2015-03-31/functions/app/code');
    expect(halfway).toMatchObject({ timeout: 20, source_code_hash: before.source_code_hash });
    const unpublished = await fails('lambda:POST /2015-03-31/functions/app/versions');
    expect(unpublished.source_code_hash).not.toBe(before.source_code_hash);
    await p.apply('-var=limit=20');
    expect(await p.output('version')).toBe('2');
    await p.expectQuiet('-var=limit=20');
  });

  test('code swapped outside is put back, unless changes of the hash are ignored', async () => {
    const p = configured(lambdaWith());
    await p.apply();
    await new Lambda(aws.clientSettings).updateFunctionCode({ FunctionName: 'app', ZipFile: lambdaPackage('hotfix') });
    expect(await p.changes()).toEqual(['aws_lambda_function.app:update']);
    p.write('main.tf', `${lambdaWith('lifecycle {\n ignore_changes = [source_code_hash]\n}')}\n`);
    await p.expectQuiet();
  });
});

test('a role that is replaced goes back into its profile, and a rotation period that is taken out returns to a year', async () => {
  const p = configured(`${ROLE}
variable "days" { default = 100 }
resource "aws_iam_instance_profile" "app" { role = aws_iam_role.app.name }
resource "aws_kms_key" "app" {
  enable_key_rotation     = true
  rotation_period_in_days = var.days > 0 ? var.days : null
}`);
  await p.apply();
  const { output } = await p.apply('-replace=aws_iam_role.app', '-var=days=0', '-verify');
  expect(output).toMatch(
    /aws_iam_instance_profile.app will be updated in-place\s+# +because its role uses aws_iam_role/,
  );
  expect(output).toMatch(/rotation_period_in_days += 100 -> 365/);
});

test('the rotation of a key that stays disabled is refused in the plan, and the remedy works', async () => {
  const p = configured(`resource "aws_kms_key" "app" {
    is_enabled          = var.step > 2
    enable_key_rotation = var.step > 1
  }`);
  await p.apply();
  expect(await p.refuses('plan', '-var=step=2')).toMatch(/enable_key_rotation cannot change[^]*is_enabled = true/);
  await p.apply('-var=step=3');
  await p.apply('-var=step=2', '-verify');
});

test('a user is renamed and moved in place, and its ID and ARN follow', async () => {
  const p = configured(`resource "aws_iam_user" "app" { name = "old" }
    output "names" { value = "\${aws_iam_user.app.id} \${aws_iam_user.app.arn}" }`);
  await p.apply();
  p.edit('main.tf', '{ name = "old" }', '{\nname = "new"\npath = "/staff/"\n}');
  expect(await p.changes()).toEqual(['aws_iam_user.app:update']);
  await p.apply();
  expect(await p.output('names')).toBe('new arn:aws:iam::123456789012:user/staff/new');
  await p.expectQuiet();
});

describe('tags', () => {
  const tagsInAws = async () =>
    Object.fromEntries(
      (await new IAM(aws.clientSettings).listUserTags({ UserName: 'app' })).Tags!.map((tag) => [tag.Key, tag.Value]),
    );

  test('defaults may be unknown or secret, and give way to those of the resource', async () => {
    const p = configured(`variable "secret" { sensitive = true }
      resource "terraform_data" "rollout" {}
      output "rollout" { value = terraform_data.rollout.id }
      provider "aws" {
        default_tags {
          tags = { Rollout = terraform_data.rollout.id, Team = "all", Pin = var.secret }
        }
      }
      resource "aws_iam_user" "app" {
        name = "app"
        tags = { Team = "search" }
      }`);
    await p.apply('-var=secret=p1n');
    await p.expectQuiet('-var=secret=p1n');
    await p.apply('-var=secret=p2n');
    expect(await tagsInAws()).toEqual({ Rollout: await p.output('rollout'), Team: 'search', Pin: 'p2n' });
    await p.ok('show');
    await p.destroy('-var=secret=p2n');
    expect(p.printed).not.toMatch(/p[12]n/);
  });

  test('that are ignored are neither a change nor removed', async () => {
    const p = configured(`variable "team" { default = "a" }
      provider "aws" {
        ignore_tags {
          keys         = ["Owner"]
          key_prefixes = ["scan:"]
        }
      }
      resource "aws_iam_user" "app" {
        name = "app"
        tags = { Team = var.team }
      }`);
    await p.apply();
    const Tags = ['Owner', 'scan:last'].map((Key) => ({ Key, Value: 'outside' }));
    await new IAM(aws.clientSettings).tagUser({ UserName: 'app', Tags });
    await p.expectQuiet();
    await p.apply('-var=team=b');
    expect(await tagsInAws()).toEqual({ Owner: 'outside', 'scan:last': 'outside', Team: 'b' });
  });
});

test('a hash that first appears after the apply, and is that of the running code, is no change', async () => {
  const p = configured(lambdaWith().replace(/source_code_hash.*/, ''));
  await p.apply();
  p.write('main.tf', lambdaWith());
  await p.expectQuiet();
  p.write('main.tf', lambdaWith().replace('filebase64sha256', 'base64sha256'));
  expect((await p.ok('plan')).stdout).toContain('1 to change');
});
