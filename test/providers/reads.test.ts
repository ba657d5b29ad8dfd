import { createHash } from 'node:crypto';
import { oneLine, project } from '../support/project';

const SECRET = 'made-up-secret';
const VARIABLE = `variable "secret" {\n default = "${SECRET}"\n sensitive = true\n}\n`;

test('what is made from a secret is hidden, hashes and IDs included', async () => {
  const outputs = { token: { value: 'made-up-token', type: 'string', sensitive: true } };
  const p = project({
    'secret.txt': SECRET,
    'other.tfstate': JSON.stringify({ version: 4, serial: 1, lineage: 'other', outputs, resources: [] }),
    'main.tf': `${VARIABLE}
    data "template_file" "a" {
      template = "$\${upper(text)}"
      vars     = { text = var.secret }
    }
    data "external" "a" {
      program = ["tr", "-d", "-"]
      query   = { text = var.secret }
    }
    data "archive_file" "a" {
      type        = "zip"
      output_path = "a.zip"
      source {
        filename = "a"
        content  = var.secret
      }
    }
    data "local_sensitive_file" "a" { filename = "secret.txt" }
    data "terraform_remote_state" "a" {
      backend = "local"
      config  = { path = "other.tfstate" }
    }
    resource "local_file" "a" {
      filename = "a.txt"
      content  = var.secret
    }
    resource "local_sensitive_file" "a" {
      filename = "b.txt"
      source   = "secret.txt"
    }
    resource "local_file" "plain" {
      filename = "plain.txt"
      content  = "plain"
    }
    output "all" {
      value = [data.template_file.a.rendered, data.external.a.result, data.archive_file.a.output_md5,
        data.local_sensitive_file.a.content_md5, data.terraform_remote_state.a.outputs, local_sensitive_file.a.id]
    }`,
  });
  await p.apply();
  const [rendered, { text }, archiveHash, fileHash, { token }] = p.state().outputs.all.value;
  expect([rendered, text, token]).toEqual(['MADE-UP-SECRET', 'madeupsecret', 'made-up-token']);
  await p.ok('show');
  await p.destroy();
  const digest = (kind, content) => createHash(kind).update(content).digest('hex');
  for (const hidden of [
    SECRET,
    rendered,
    text,
    archiveHash,
    fileHash,
    token,
    digest('sha1', SECRET),
    digest('sha256', rendered),
  ]) {
    expect(p.printed).not.toContain(hidden);
  }
  expect(p.printed).toContain(digest('sha1', 'plain'));
});

test('a read that fails says why, and quotes no secret', async () => {
  const p = project({
    'main.tf': `${VARIABLE}
    data "external" "exits" { program = ["sh", "-c", "echo out of $((1 + 2)) tries >&2; exit 3"] }
    data "external" "absent" { program = ["./absent"] }
    data "external" "text" { program = ["echo", upper(var.secret)] }
    data "external" "number" { program = ["echo", jsonencode({ size = 1 })] }
    data "template_file" "unbound" { template = "$\${absent}" }
    data "template_file" "secret" {
      template = "$\${file(upper(text))}"
      vars     = { text = var.secret }
    }
    data "local_file" "absent" { filename = "absent" }
    data "terraform_remote_state" "absent" {
      backend = "local"
      config  = { path = "absent.tfstate" }
    }`,
  });
  const output = oneLine(await p.refuses('plan'));
  const reasons = [
    'status 3. out of 3 tries',
    'could not be started',
    'not JSON',
    '"size" is not',
    'withheld',
    'Unreadable file',
    'Remote state not found',
  ];
  for (const reason of reasons) expect(output).toContain(reason);
  expect(output.toLowerCase()).not.toContain(SECRET);
});
