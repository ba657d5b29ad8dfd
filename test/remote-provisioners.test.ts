import { oneLine, project, type Project } from './support/project';
import { USER, newKey, startAgent, startGate, startHost, startLibraryHost, type Host } from './support/ssh';
import { until } from './support/waiting';

const PASSWORD = 'made-up-password';
const [key, pkcs8, stranger] = [newKey(), newKey('rsa', '-b', '2048', '-m', 'PKCS8'), newKey()];
let host: Host, passwordHost: Host;
beforeAll(async () => {
  [host, passwordHost] = [await startHost([key, pkcs8]), await startLibraryHost({ password: PASSWORD })];
});

const KEY = 'private_key = file("key")';
const connection = (port: number, ...lines: string[]) =>
  ['connection {', 'host = "127.0.0.1"', `port = ${port}`, `user = "${USER}"`, ...lines, '}'].join('\n');
const provisioner = (type: string, ...lines: string[]) => [`provisioner "${type}" {`, ...lines, '}'].join('\n');
const inline = (command: string, ...lines: string[]) => provisioner('remote-exec', `inline = ["${command}"]`, ...lines);
const resource = (name: string, ...lines: string[]) =>
  [`resource "terraform_data" "${name}" {`, ...lines, '}\n'].join('\n');
const scratch = (...blocks: string[]) =>
  project({ 'main.tf': blocks.join('\n'), key: key.private, pkcs8: pkcs8.private, stranger: stranger.private });
const failedApply = (p: Project) => p.refuses('apply', '-auto-approve');

test('a private key kept in input serves a destroy-time remote-exec through self, and is never printed', async () => {
  const p = scratch(
    resource(
      'a',
      'input = { key = sensitive(file("key")), folder = path.cwd }',
      connection(host.port, 'private_key = self.input.key', `host_key = "${host.hostKey}"`),
      inline('cd ${self.input.folder}; echo leaving; cat copy; touch left', 'when = destroy'),
    ),
  );
  await p.apply();
  expect(p.exists('left')).toBe(false);
  p.write('copy', key.private);
  p.write('key', 'gone');
  const { stdout } = await p.destroy();
  expect(p.exists('left')).toBe(true);
  expect(stdout).toContain('terraform_data.a (remote-exec): leaving');
  expect(stdout).toContain('(remote-exec): (sensitive value)');
  for (const line of key.private.split('\n').filter((each) => /^\S{16,}$/.test(each)))
    expect(p.printed).not.toContain(line);
});

test('scripts run in order from script_path and are removed, and a failure taints unless it may continue', async () => {
  const p = scratch(
    resource(
      'a',
      connection(host.port, KEY, `script_path = "\${path.cwd}/it's a script"`),
      inline('exit 3', 'on_failure = continue'),
      provisioner('remote-exec', 'scripts = ["one", "two"]'),
      provisioner('remote-exec', 'script = "three"'),
    ),
  );
  p.write('one', 'echo "one from $0"');
  p.write('two', '#!/bin/sh\nprintf two >&2');
  p.write('three', 'echo oops; exit 7');
  const output = await failedApply(p);
  expect(output).toMatch(/status 3[^]*one from .*it's a script\n.*\n?.*: two\n[^]*exited with status 7.*\noops/);
  expect(p.exists("it's a script")).toBe(false);
  expect(p.state().resources[0].instances[0].status).toBe('tainted');
});

test('file copies text, files and folders, and paths stay text', async () => {
  const odd = `it's "$(echo x)" *`;
  const file = (from: string, to: string) => provisioner('file', from, `destination = "\${path.cwd}/out/${to}"`);
  const p = scratch(
    resource(
      'a',
      connection(host.port, 'private_key = file("pkcs8")'),
      file('content = "héllo"', JSON.stringify(odd).slice(1, -1)),
      file('content = ""', 'empty'),
      file('source = "site/big"', ''),
      file('source = "site"', 'whole'),
      file('source = "site"', 'new'),
      file('source = "site/"', 'contents'),
    ),
  );
  const big = 'abcdefghi\n'.repeat(300_000);
  for (const [name, text] of Object.entries({ 'out/whole/.keep': '', 'site/big': big, [`site/in/${odd}`]: 'inner' }))
    p.write(name, text);
  await p.apply();
  const copies = [odd, 'empty', `whole/site/in/${odd}`, `new/in/${odd}`, `contents/in/${odd}`].map((name) =>
    p.read(`out/${name}`),
  );
  expect(copies).toEqual(['héllo', '', 'inner', 'inner', 'inner']);
  expect(p.read('out/big') === big).toBe(true);
});

test("a password is masked in output, and a secret in the provisioner's own settings withholds it", async () => {
  const p = scratch(
    resource(
      'a',
      connection(passwordHost.port, `password = "${PASSWORD}"`),
      inline('echo it is ${join("-", ["made", "up", "password"])}'),
      inline('echo ${sensitive("k3y")}; exit 1'),
    ),
  );
  const output = await failedApply(p);
  expect(output).toContain('it is (sensitive value)');
  expect(output).toMatch(/status 1\. Its output is withheld/);
  expect(output).not.toMatch(/made-up-password|k3y/);
});

test("the agent logs in, and a provisioner's connection is merged over the resource's after what it refers to", async () => {
  const p = scratch(
    resource('a', connection(passwordHost.port), inline('echo in', 'connection { port = terraform_data.port.output }')),
    resource('port', `input = ${host.port}`),
  );
  p.env.SSH_AUTH_SOCK = await startAgent(key);
  expect((await p.apply()).stdout).toContain('(remote-exec): in');
  expect(p.state().resources[0].instances[0].dependencies).toEqual(['terraform_data.port']);
});

test('agent_identity picks one key from more than the host lets us try, and colour codes are dropped', async () => {
  const settings = [`agent_identity = "${key.path}"`, 'timeout = ""'];
  const p = scratch(resource('a', connection(host.port, ...settings), inline("printf '\\\\033[31mred\\\\033[0m'")));
  p.env.SSH_AUTH_SOCK = await startAgent(...Array.from({ length: 7 }, () => newKey()), key);
  expect((await p.apply()).stdout).toContain('(remote-exec): red\n');
});

test('a bastion carries the connection, and both host keys are checked', async () => {
  const through = (name: string, bastionKey: string, hostKey: string) =>
    resource(
      name,
      connection(
        passwordHost.port,
        `password = "${PASSWORD}"`,
        `host_key = "${hostKey}"`,
        'bastion_host = "127.0.0.1"',
        `bastion_port = ${host.port}`,
        `bastion_${KEY}`,
        `bastion_host_key = "${bastionKey}"`,
      ),
      inline('echo arrived'),
    );
  const output = await failedApply(
    scratch(
      through('good', host.hostKey, passwordHost.hostKey),
      through('bad_bastion', stranger.public, passwordHost.hostKey),
      through('bad_host', host.hostKey, pkcs8.public),
    ),
  );
  expect(output.match(/\w+ \(remote-exec\): arrived/g)).toEqual(['good (remote-exec): arrived']);
  expect(output).toContain('The key of the bastion does not match bastion_host_key');
  expect(output).toContain('The key of the host does not match host_key');
});

test("a host's key is remembered on first use, and another is refused until its line goes or host_key names it", async () => {
  const [gate, other] = [await startGate(), await startLibraryHost({ keys: [key] })];
  const main = (...lines: string[]) => resource('a', connection(gate.port, KEY, ...lines), inline('echo arrived'));
  const p = scratch(main());
  const again = ['apply', '-auto-approve', '-replace=terraform_data.a'];
  gate.forwardTo = host.port;
  expect((await p.apply()).stdout).toContain('first login');
  expect((await p.ok(...again)).stdout).not.toContain('first login');
  expect(p.read('.terraform/tsiac/known_hosts')).not.toContain('127.0.0.1');
  gate.forwardTo = other.port;
  const refusal = oneLine(await p.refuses(...again));
  expect(refusal).toMatch(/has changed since it was first used.*line 1 of .terraform\/tsiac\/known_hosts/);
  expect(refusal).not.toContain('): arrived');
  p.write('main.tf', main(`host_key = "${other.hostKey}"`));
  await p.ok(...again);
  p.write('main.tf', main());
  await p.ok(...again);
  gate.forwardTo = host.port;
  await p.refuses(...again);
  p.write('.terraform/tsiac/known_hosts', '');
  await p.ok(...again);
});

async function startWaiting(...lines: string[]) {
  const gate = await startGate();
  const p = scratch(resource('a', connection(gate.port, KEY), inline('echo up', ...lines)));
  const run = p.start('apply', '-auto-approve');
  await until(
    () => gate.callers >= 2,
    () => `The host was not tried twice:\n${p.printed}`,
  );
  return { gate, p, ...run };
}

test('a connection is tried again until the host is up', async () => {
  const { gate, result } = await startWaiting();
  gate.forwardTo = host.port;
  expect(await result).toMatchObject({ code: 0, stdout: expect.stringMatching(/Waiting, because[^]*: up\n/) });
});

test('an interrupt ends the wait and taints, whatever on_failure says', async () => {
  const { p, child, result } = await startWaiting('on_failure = continue');
  child.kill('SIGINT');
  expect((await result).output).toContain('It was interrupted.');
  expect(p.state().resources[0].instances[0].status).toBe('tainted');
});

test('an interrupt does not wait for a running script', async () => {
  const wait = 'cd ${path.cwd}; touch running; for i in $(seq 100); do [ -e running ] || break; sleep 0.1; done';
  const p = scratch(resource('a', connection(host.port, KEY, 'script_path = "${path.cwd}/script"'), inline(wait)));
  const { child, result } = p.start('apply', '-auto-approve');
  await p.waitFor('running');
  child.kill('SIGINT');
  expect((await result).output).toContain('It was interrupted.');
  p.remove('running');
});

test('each failure at apply says what is wrong', async () => {
  const output = await failedApply(
    scratch(
      resource('a', connection(host.port, 'private_key = file("stranger")', 'timeout = "1s"'), inline('true')),
      resource('b', connection(host.port, 'private_key = "not-a-real-key"'), inline('true')),
      resource('c', connection(host.port, KEY), provisioner('file', 'source = "absent"', 'destination = path.cwd')),
      resource(
        'd',
        connection(host.port, KEY),
        provisioner(
          'file',
          'content = format("%1000000s%1000000s%1000000s", "x", "y", "z")',
          'destination = "${path.cwd}/no/x"',
        ),
      ),
      resource('e', connection(host.port, 'agent = true'), inline('true')),
    ),
  );
  expect(output).toContain('within the timeout of 1s: the host accepted none of the credentials');
  expect(output).toContain('private_key must be the text of a private key');
  expect(output).not.toContain('not-a-real-key');
  expect(output).toContain('"absent" cannot be read (ENOENT)');
  expect(output).toMatch(/The upload exited with status \d+.*\n.*no\/x/);
  expect(output).toContain('SSH_AUTH_SOCK is not set');
});

test('a removed block runs its provisioners over its own connection', async () => {
  const p = scratch(resource('a', 'count = 1', 'input = path.cwd'));
  await p.apply();
  const farewell = provisioner('file', 'when = destroy', 'content = count.index', 'destination = "${self.input}/left"');
  p.write('main.tf', ['removed {', 'from = terraform_data.a', connection(host.port, KEY), farewell, '}'].join('\n'));
  await p.apply();
  expect(p.read('left')).toBe('0');
});

test('validate refuses by name what it cannot do', async () => {
  const refused = [
    'type = "winrm"',
    'target_platform = "windows"',
    'certificate = "c"',
    'proxy_host = "127.0.0.1"',
    'use_ntlm = true',
    'timeout = "soon"',
  ];
  const output = await scratch(
    resource('a', connection(host.port, ...refused), inline('true', 'script = "x"')),
    resource('b', 'connection { user = "me" }', provisioner('file', 'destination = "x"')),
    resource('c', connection(host.port, `password = ["${PASSWORD}"]`), inline('true')),
  ).refuses('validate');
  for (const line of refused)
    expect(output).toMatch(new RegExp(`^${line.split(' ')[0]} (is not supported|must be)`, 'm'));
  for (const text of ['script cannot be set together with inline', 'Set host.', 'Set one of source, content'])
    expect(output).toContain(text);
  expect(output).toContain('"password"');
  expect(output).not.toContain(PASSWORD);
});

test('a connection must be there, be spelt right, and at destroy refer only to its own instance', async () => {
  const atDestroy = [connection(host.port, 'password = var.word'), inline('true', 'when = destroy')];
  const output = await scratch(
    'variable "word" {}',
    resource('a', inline('true')),
    resource('b', connection(host.port, `pasword = "${PASSWORD}"`, 'host_key = var.absent'), inline('true')),
    resource('c', ...atDestroy),
    ['removed {', 'from = terraform_data.d', ...atDestroy, '}'].join('\n'),
  ).refuses('validate');
  expect(output).toContain('remote-exec needs a connection block');
  expect(output).toContain('Did you mean "password"?');
  expect(output).toContain('var.absent is not declared');
  expect(output.match(/Invalid reference in a destroy-time provisioner/g)).toHaveLength(2);
  expect(output).not.toContain(PASSWORD);
});

test('a connection that no provisioner uses has its names checked, and nothing else', async () => {
  await scratch(resource('a', 'connection { type = "winrm" }')).ok('validate');
  const misspelt = `connection { pasword = "${PASSWORD}" }`;
  const removed = ['removed {', 'from = terraform_data.b', misspelt, '}'].join('\n');
  const output = await scratch(resource('a', misspelt), removed).refuses('validate');
  expect(output.match(/Did you mean "password"/g)).toHaveLength(2);
  expect(output).not.toContain(PASSWORD);
});
