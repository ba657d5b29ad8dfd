// Text whose origin is known is judged by its marks. Text from outside is searched for secrets.
import { useAws } from './support/aws';
import { importing, terraformData } from './support/blocks';
import { project } from './support/project';

const aws = useAws();
const SECRET = 'correct-horse-battery';
const VARIABLE = `variable "token" {\n sensitive = true\n default = "${SECRET}"\n}\n`;
const inBase64 = (text: string) => Buffer.from(text).toString('base64');

test('a name that happens to contain a secret is shown whole, in values, IDs and quoted lines', async () => {
  const p = project(
    {
      'main.tf': `${terraformData('login', 'input = sensitive(lower("ORDERS"))')}resource "aws_sqs_queue" "q" { name = "orders-prod" }`,
    },
    aws.env,
  );
  expect((await p.apply()).stdout).toMatch(/\[id=.*\/orders-prod\]/);
  expect((await p.ok('state', 'show', 'aws_sqs_queue.q')).stdout).not.toContain('sensitive');
  p.write('bad.tf', 'locals { a = "orders-prod" + length(terraform_data.login.id) }');
  expect(await p.refuses('plan')).toContain('a = "orders-prod"');
});

test('what a plain parameter publishes stays readable elsewhere, also in a state that Terraform wrote', async () => {
  const p = project(
    {
      'main.tf': `resource "aws_kms_key" "app" {}
        resource "aws_ssm_parameter" "key" {\n name = "/key"\n type = "String"\n value = aws_kms_key.app.key_id\n}
        data "aws_ssm_parameter" "key" { name = aws_ssm_parameter.key.name }
        output "shown" { value = [aws_kms_key.app.arn, data.aws_ssm_parameter.key.insecure_value] }`,
    },
    aws.env,
  );
  await p.apply();
  p.write('terraform.tfstate', JSON.stringify({ ...p.state(), tsiac: undefined }));
  expect((await p.ok('output')).stdout).toMatch(/"arn:.*key\/([\w-]+)",\s+"\1"/);
});

test('a secret that is read back from a file is hidden, with all that is made from it', async () => {
  const reads = [
    'file("ini")',
    'templatefile("ini", {})',
    'filebase64("ini")',
    'data.local_file.ini.content_base64',
    'upper(data.local_file.ini.content)',
  ];
  const uses = reads.map((read, at) => terraformData(`use${at}`, `input = ${read}`)).join('');
  const p = project({
    ini: `password=${SECRET}`,
    'main.tf': `${VARIABLE}data "local_file" "ini" { filename = "ini" }\n${uses}`,
  });
  await p.apply();
  p.write('main.tf', '');
  await p.apply();
  expect(p.printed).not.toMatch(new RegExp(`horse|${inBase64('password=correct-h')}`, 'i'));
});

test('a state that Terraform wrote is searched, and keeps what was found through an edit', async () => {
  const p = project({
    'main.tf': `${VARIABLE + terraformData('holder', 'input = { token = var.token }')}
      ${terraformData('header', 'input = "Basic ${base64encode(terraform_data.holder.output.token)}"')}
      ${terraformData('digest', 'input = strrev(terraform_data.holder.output.token)')}
      output "copy" { value = terraform_data.holder.output }`,
  });
  await p.apply();
  p.write(
    'terraform.tfstate',
    JSON.stringify(p.state(), (key, value) => (key === 'tsiac' ? undefined : value)),
  );
  expect((await p.ok('plan', '-var=token=another-secret')).stdout).not.toContain('esroh');
  await p.ok('state', 'rm', 'terraform_data.holder');
  await p.ok('show');
  expect(p.printed).not.toMatch(new RegExp(`horse|esroh|${inBase64(SECRET)}`));
});

test('a secret that was given to a sensitive argument is still known once it is rotated', async () => {
  const file = 'resource "local_sensitive_file" "a" {\n filename = "a"\n content = var.token\n}\n';
  const p = project({ 'main.tf': VARIABLE + file + terraformData('b', 'input = fileexists("a") ? file("a") : ""') });
  await p.apply('-target=local_sensitive_file.a');
  expect((await p.ok('plan', '-var=token=another-secret')).stdout).not.toContain('horse');
});

test('a key that comes from a secret is hidden in every address, and as each.key', async () => {
  const p = project({
    'main.tf': `${VARIABLE + terraformData('holder', 'input = var.token')}
      ${terraformData('user', 'for_each = toset([strrev(terraform_data.holder.output)])\n input = each.key')}`,
  });
  await p.apply('-target=terraform_data.holder');
  for (const command of ['plan -out=saved', 'show saved', 'apply saved', 'show', 'state list', 'destroy -auto-approve'])
    expect((await p.ok(...command.split(' '))).stdout).toContain('user["(sensitive value)"]');
  expect(p.printed).not.toContain('esroh');
});

test.each([SECRET, 'q7z'])('the import ID of the password %s is hidden', async (id) => {
  const p = project({
    'main.tf': `${importing('random_password.a', id)}resource "random_password" "a" { length = ${id.length} }`,
  });
  const { stdout } = await p.ok('plan', '-json');
  await p.apply();
  expect(p.printed).toContain('imported from "(sensitive value)"');
  expect(p.printed + stdout).not.toContain(id);
});

test('a value that becomes sensitive is a change, which triggers nothing', async () => {
  const follower = terraformData('b', 'lifecycle { replace_triggered_by = [terraform_data.a] }');
  const p = project({
    'main.tf': VARIABLE.replace('true', 'false') + terraformData('a', 'input = var.token') + follower,
  });
  await p.apply();
  p.edit('main.tf', 'false', 'true');
  expect(await p.changes()).toEqual(['terraform_data.a:update']);
  expect((await p.apply('-verify')).stdout).toMatch(/its input is now sensitive[^]*made no call/);
  expect((await p.ok('show')).stdout).not.toContain(SECRET);
});

test.each(['access_token = "made-up"', 'conn_str = "postgres://me:made-up@db"', 'address = "https://me:made-up@host"'])(
  'a quoted backend line leaves out %s',
  async (line) => {
    const p = project({ 'main.tf': `terraform {\n backend "unheard_of" { ${line} }\n}` });
    expect(await p.refuses('plan')).toMatch(/backend "unheard_of"(?![^]*made-up)/);
  },
);
