import { readdirSync } from 'node:fs';
import { KMS } from '@aws-sdk/client-kms';
import { useAws } from './support/aws';
import { fixture, project, type Project } from './support/project';

const aws = useAws();

const LOGIN = `
  variable "token" { default = "first-t0ken" }
  resource "terraform_data" "login" { input = var.token }
  output "token" { value = var.token }`;

const keyed = (name: string, passphrase = `the-${name}-long-passphrase`) => `
  key_provider "pbkdf2" "${name}" {
    passphrase = "${passphrase}"
    iterations = 200000
  }
  method "aes_gcm" "${name}" { keys = key_provider.pbkdf2.${name} }
  method "unencrypted" "not_${name}" {}`;

const target = (type: string, method: string, fallback?: string) =>
  `\n${type} {\n method = method.${method}\n ${fallback ? `fallback { method = method.${fallback} }` : ''}\n}`;

const encryption = (body: string) => `terraform {\n encryption {\n${body}\n }\n}`;

const filesInPlainText = (p: Project) =>
  readdirSync(p.folder).filter((name) => !name.endsWith('.tf') && /t0ken|"resources"/.test(p.read(name)));

test('a state is migrated, rotated and decrypted by fallbacks, and no plain text stays behind', async () => {
  const p = project({ 'main.tf': LOGIN });
  const configure = (body: string) => p.write('keys.tf', encryption(body));
  await p.apply();
  configure(keyed('old') + target('state', 'aes_gcm.old'));
  expect(await p.refuses('plan')).toContain('is in plain text');
  configure(keyed('old') + target('state', 'aes_gcm.old', 'unencrypted.not_old'));
  await p.apply();
  expect(p.exists('terraform.tfstate.backup')).toBe(true);
  expect(filesInPlainText(p)).toEqual([]);
  configure(keyed('old') + keyed('new') + target('state', 'aes_gcm.new', 'aes_gcm.old'));
  await p.apply();
  configure(keyed('new') + target('state', 'unencrypted.not_new', 'aes_gcm.new'));
  expect((await p.ok('show', 'terraform.tfstate.backup')).stdout).toContain('terraform_data.login');
  await p.apply();
  expect(p.state().outputs.token.value).toBe('first-t0ken');
});

test('a plan is shown and applied with the keys of the working directory, and a plain one is refused', async () => {
  const p = project({ 'main.tf': LOGIN });
  await p.ok('plan', '-out=plain.plan');
  p.write('keys.tf', encryption(keyed('a') + target('state', 'aes_gcm.a') + target('plan', 'aes_gcm.a')));
  expect(await p.refuses('apply', 'plain.plan')).toContain('is in plain text');
  expect(await p.changes()).toEqual(['terraform_data.login:create']);
  await p.ok('apply', '.test.plan');
  expect(filesInPlainText(p)).toEqual(['plain.plan']);
});

test('a key that depends on the workspace is used for its state by new, delete and a migration', async () => {
  const keys = keyed('own', 'a-long-passphrase-${terraform.workspace}') + target('state', 'aes_gcm.own');
  const p = project({ 'main.tf': LOGIN, 'keys.tf': encryption(keys) });
  await p.ok('workspace', 'new', 'dev');
  await p.apply();
  await p.ok('workspace', 'select', 'default');
  expect(await p.refuses('workspace', 'delete', 'dev')).toContain('terraform_data.login');
  p.write('backend.tf', 'terraform {\n backend "local" { workspace_dir = "moved" }\n}');
  expect((await p.ok('init', '-force-copy')).stdout).toContain('to moved/dev/terraform.tfstate');
  await p.ok('workspace', 'select', 'dev');
  await p.expectQuiet();
});

test('a wrong key, or none, changes nothing, even by force', async () => {
  const p = fixture('formats/encrypted');
  const stored = () => [p.read('terraform.tfstate'), p.read('terraform.tfstate.journal')];
  const before = stored();
  p.write('pulled', (await p.ok('state', 'pull')).stdout);
  expect(p.read('pulled')).toContain('a-made-up-value');
  p.edit('main.tf', 'a-made-up-passphrase', 'another-long-passphrase');
  expect(await p.refuses('state', 'push', '-force', 'pulled')).toContain('the key is wrong');
  p.write('main.tf', LOGIN);
  expect(await p.refuses('apply', '-auto-approve')).toContain('no encryption block');
  expect(stored()).toEqual(before);
});

test('enforced demands a method, which TF_ENCRYPTION may give, for a remote state too', async () => {
  const p = project({ 'main.tf': LOGIN, 'keys.tf': encryption('state { enforced = true }') });
  expect(await p.refuses('plan')).toContain('must be encrypted');
  p.env.TF_ENCRYPTION = keyed('a') + target('state', 'aes_gcm.a');
  await p.apply();
  expect(filesInPlainText(p)).toEqual([]);
  const reader = project({
    'keys.tf': encryption(keyed('a') + `\nremote_state_data_sources {${target('default', 'aes_gcm.a')}\n}`),
    'main.tf': `
      data "terraform_remote_state" "other" {
        backend = "local"
        config  = { path = ${JSON.stringify(p.path('terraform.tfstate'))} }
    }
      output "token" { value = data.terraform_remote_state.other.outputs.token }`,
  });
  expect((await reader.apply()).stdout).toContain('first-t0ken');
});

test.each([
  ['too short', keyed('a', 'hunter2'), 'at least 16'],
  ['misspelt', keyed('a', 'hunter2').replace('passphrase', 'pasphrase'), 'Did you mean "passphrase"'],
  ['not closed', keyed('a', 'hunter2').replace('hunter2"', 'hunter2'), 'keys.tf line'],
  ['for another provider', keyed('a', 'hunter2').replace('"pbkdf2"', '"openbao"'), 'does not have openbao'],
])('a passphrase that is %s is refused, and not quoted', async (_, body, reason) => {
  const output = await project({ 'keys.tf': encryption(body) }).refuses('plan');
  expect(output).toContain(reason);
  expect(output).not.toContain('hunter2');
});

test('aws_kms is asked once for each key of a run', async () => {
  const { KeyMetadata } = await new KMS(aws.clientSettings).createKey();
  const keys = `
    key_provider "aws_kms" "a" {
      kms_key_id = "${KeyMetadata!.Arn}"
      key_spec   = "AES_256"
    }
    method "aes_gcm" "a" { keys = key_provider.aws_kms.a }`;
  const p = project({ 'main.tf': LOGIN, 'keys.tf': encryption(keys + target('state', 'aes_gcm.a')) }, aws.env);
  await p.apply();
  await aws.calls();
  await p.apply('-var=token=second-t0ken');
  expect(await aws.calls()).toEqual(['kms:Decrypt', 'kms:GenerateDataKey']);
  expect(filesInPlainText(p)).toEqual([]);
});

test('a saved plan is sealed as the state is, unless it has a method of its own', async () => {
  const p = project({ 'main.tf': LOGIN, 'keys.tf': encryption(keyed('team') + target('state', 'aes_gcm.team')) });
  await p.ok('plan', '-out=saved');
  await p.ok('apply', 'saved');
  expect(filesInPlainText(p)).toEqual([]);
});
