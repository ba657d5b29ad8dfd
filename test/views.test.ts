import { marked } from 'marked';
import { GATE } from './support/blocks';
import { fixture, oneLine, project } from './support/project';
import { onTerminal } from './support/terminal';

/** What is left on the screen once the board's erasures have been carried out. */
function screenOf(printed: string) {
  const lines = [''];
  // eslint-disable-next-line no-control-regex
  for (const [token, up] of printed.matchAll(/\x1b\[(\d+)F\x1b\[J|\x1b\[\d+m|[^]/g)) {
    if (up) lines.splice(-Number(up) - 1, Infinity, '');
    else if (token === '\n') lines.push('');
    else if (token.length === 1 && token !== '\r') lines[lines.length - 1] += token;
  }
  return lines.join('\n');
}

test('on a terminal, a secret is asked for unseen, and a live board shows what runs and what waits', async () => {
  const p = project({
    'main.tf': `variable "token" { sensitive = true }
      resource "terraform_data" "gate" {
        input = var.token
        ${GATE}
      }
      resource "terraform_data" "after" { depends_on = [terraform_data.gate] }
      output "length" { value = nonsensitive(length(var.token)) }`,
  });
  const terminal = onTerminal(p, 'apply');
  await terminal.waitFor('Enter a value');
  terminal.type('k3y\r');
  await terminal.waitFor('Only "yes"');
  terminal.type('yes\n');
  await terminal.waitFor('1s  Creating terraform_data.gate');
  expect(screenOf(terminal.printed)).toMatch(
    /Applying: 0 of 2 done\n +\d+s {2}Creating terraform_data.gate\n {2}terraform_data.after waits for terraform_data.gate/,
  );
  p.write('release', '');
  expect(await terminal.ended).toBe(0);
  expect(screenOf(terminal.printed)).toMatch(/gate: Creation complete[^]*2 added[^]*length = 3/);
  expect(screenOf(terminal.printed)).not.toMatch(/Applying:|k3y/);
  expect(terminal.printed).toContain('\x1b[32m');
});

test('a plan ends with a table, deletions and replacements first', async () => {
  const p = project({
    'main.tf':
      'resource "terraform_data" "b" { input = 1 }\nresource "terraform_data" "c" {}\nresource "terraform_data" "d" {}',
  });
  await p.apply();
  p.write(
    'main.tf',
    'resource "terraform_data" "a" {}\nresource "terraform_data" "b" { input = 2 }\nresource "terraform_data" "c" { triggers_replace = 1 }',
  );
  expect((await p.ok('plan')).stdout.split('\n').slice(-7)).toEqual([
    '  destroy  terraform_data.d',
    '  replace  terraform_data.c',
    '  update   terraform_data.b',
    '  create   terraform_data.a',
    '',
    'Plan: 2 to add, 1 to change, 2 to destroy.',
    '',
  ]);
});

test('long values are shown by line or by structure, and a change of spacing alone is not hidden', async () => {
  const lines = (middle: string) => JSON.stringify(['1', '2', '3', middle, '5', '6', '7'].join('\n'));
  const text = (middle: string, json: string) =>
    `resource "null_resource" "a" {\n triggers = { lines = ${lines(middle)}, json = jsonencode({ kept = 1, edited = "${middle}" }), spaced = "${json}" }\n}`;
  const p = project({ 'main.tf': text('old', '[1,2]') });
  await p.apply();
  p.write('main.tf', text('new', '[1, 2]'));
  const plan = (await p.ok('plan')).stdout.replace(/ +/g, ' ');
  expect(plan).toContain('# (2 unchanged lines hidden)\n 3\n - old\n + new\n 5\n');
  expect(plan).toContain('~ edited = "old" -> "new"\n # (1 unchanged attribute hidden)');
  expect(plan).toContain('"[1,2]" -> "[1, 2]"');
});

test('an update that many share is shown once, with each address, and nothing that destroys is folded', async () => {
  const text = (team: string, gone: number) => `
    resource "terraform_data" "a" {\n count = 3\n input = { own = count.index, team = "${team}" }\n}
    resource "terraform_data" "b" { input = { own = "b", more = 1, team = "${team}" } }
    resource "terraform_data" "other" { input = { own = "${team}", team = "${team}" } }
    resource "terraform_data" "replaced" {\n count = 3\n triggers_replace = "${team}"\n}
    resource "terraform_data" "gone" { count = ${gone} }`;
  const p = project({ 'main.tf': text('old', 3) });
  await p.apply();
  p.write('main.tf', text('new', 0));
  await p.ok('plan', '-out=saved');
  for (const format of ['-format=text', '-format=markdown']) {
    const { stdout } = await p.ok('show', format, 'saved');
    const count = (pattern: RegExp, text = stdout) => text.match(pattern)?.length;
    const inputs = / input += \{/g;
    expect(stdout).toMatch(/These 4 objects share one change|one change to 4 objects/);
    for (const name of ['a[0]', 'a[1]', 'a[2]', 'b']) expect(stdout).toContain(`terraform_data.${name}`);
    expect([inputs, /"replaced" \{/g, /"gone" \{/g].map((each) => count(each))).toEqual([2, 3, 3]);
    expect(count(inputs, (await p.ok('show', format, '-full', 'saved')).stdout)).toBe(5);
  }
  expect(await p.refuses('plan', '-full', '-concise')).toContain('-full cannot be used with');
});

describe('a rename', () => {
  const keyed = (header: string) => `variable "key" {\n default = "hunter2-key"\n sensitive = true\n}
    resource "terraform_data" ${header}\n input = "x"\n}`;

  test('is offered in each view, and written to a file that is new', async () => {
    const p = project({ 'main.tf': keyed('"a" {') });
    await p.apply();
    expect((await p.ok('plan', '-generate-moved-out=moved.tf')).stderr).toContain('moved.tf is not written');
    p.edit('main.tf', '"a"', '"b"');
    const [block, move] = [
      'moved { from = terraform_data.a to = terraform_data.b }',
      { from: 'terraform_data.a', to: 'terraform_data.b' },
    ];
    for (const flag of ['-format=text', '-concise', '-format=markdown'])
      expect(oneLine((await p.ok('plan', flag)).stdout)).toContain(block);
    expect((await p.ok('plan', '-json')).stdout).toContain(`"move":${JSON.stringify(move)}`);
    expect((await p.plan()).tsiac.offered_moves).toEqual([move]);
    expect(await p.refuses('plan', '-generate-moved-out=main.tf')).toContain('main.tf is never overwritten');
    expect(await p.refuses('plan', '-generate-moved-out=moved.tf', '-out=saved')).toContain('cannot be used with -out');
    await p.ok('plan', '-generate-moved-out=moved.tf');
    expect(oneLine(p.read('moved.tf')).trim()).toBe(block);
    expect(await p.changes()).toEqual([]);
  });

  test('is offered only where the block needs no secret key', async () => {
    const each = 'for_each = toset([terraform_data.key.output])';
    const source = 'resource "terraform_data" "key" { input = var.key }\n';
    const p = project({ 'main.tf': source + keyed(`"a" {\n ${each}`) });
    await p.apply();
    p.edit('main.tf', '"a"', '"b"');
    expect((await p.plan()).tsiac.offered_moves).toEqual([{ from: 'terraform_data.a', to: 'terraform_data.b' }]);
    p.edit('main.tf', each, '');
    await p.ok('plan', '-generate-moved-out=moved.tf');
    expect(p.exists('moved.tf')).toBe(false);
    expect(p.printed).not.toContain('hunter2');
  });
});

describe('the Markdown comment', () => {
  test('lets no key or value out of its code', async () => {
    const attack = JSON.stringify('`` ``` </code></summary></details> | <img> [a](b)\n````\n# INJECTED\n');
    const p = project({
      'main.tf': `resource "terraform_data" "a" {\n for_each = toset([${attack}])\n input = each.key\n}\noutput "o" { value = ${attack} }`,
    });
    const html = await marked((await p.ok('plan', '-format=markdown')).stdout);
    expect(html).toContain('INJECTED');
    expect(html.replace(/<code[^>]*>[^<]*<\/code>/g, '')).not.toMatch(/INJECTED|img/);
  });

  test("stays within GitHub's limit, and says what it left out", async () => {
    const p = project({
      'main.tf': 'resource "terraform_data" "a" {\n count = 2000\n input = "é${format("%0500d", 1)}"\n}',
    });
    const { stdout } = await p.expectExit(2, 'plan', '-format=markdown', '-detailed-exitcode', '-out=saved');
    expect(Buffer.byteLength(stdout)).toBeLessThan(65_000);
    expect(stdout).toMatch(
      /^### Plan: 2000 to add[^]*more changes left out[^]*<details>[^]*more diffs left out for length._\n$/,
    );
  });

  const check = (name: string, message: string) =>
    `check "${name}" {\n assert {\n condition = plantimestamp() == ""\n error_message = ${message}\n}\n}\n`;

  test('holds the warnings and failed checks, also with no changes and from a saved plan', async () => {
    const p = project({
      'main.tf': `variable "key" {\n default = "hunter2"\n sensitive = true\n}\n${check('a', '"About to `expire`."')}${check('b', 'var.key')}`,
      'terraform.tfvars': 'unheard = 1',
    });
    const { stdout } = await p.ok('plan', '-format=markdown', '-out=saved');
    expect(stdout).toMatch(/^### No changes[^]*\*\*warning\*\* .*main\.tf:7.*\n {2}- `` About to `expire`\. ``/);
    expect(stdout).toMatch(/no variable "unheard"/);
    expect(stdout).toMatch(/holds a secret/);
    const shown = (await p.ok('show', '-format=markdown', 'saved')).stdout;
    expect(shown.split('\n').sort()).toEqual(stdout.split('\n').sort());
    expect(p.printed).not.toContain('hunter2');
  });

  test('keeps room for the changes, and for a failed check, beside many warnings', async () => {
    const p = project({
      'main.tf': `resource "terraform_data" "a" { count = 2000 }\n${check('a', '"About to expire."')}`,
      'terraform.tfvars': Array.from({ length: 1000 }, (_, index) => `unheard_${index} = 1\n`).join(''),
    });
    await p.ok('plan', '-out=saved');
    const { stdout } = await p.ok('show', '-format=markdown', 'saved');
    expect(Buffer.byteLength(stdout)).toBeLessThan(65_000);
    expect(stdout).toMatch(/About to expire[^]*more warnings left out[^]*\*\*create\*\*/);
  });

  test('holds the errors of a plan that failed', async () => {
    const { stdout } = await project({ 'main.tf': 'output "a" { value = var.b }' }).expectExit(
      1,
      'plan',
      '-format=markdown',
    );
    expect(stdout).toMatch(/^### The plan failed[^]*var\.b is not declared/);
  });
});

test("-json streams Terraform's events and nothing else, with no secret", async () => {
  const p = fixture('quickstart');
  const events = async (code: number, ...args: string[]) => {
    const { output } = await p.expectExit(code, ...args, '-json');
    expect(output).not.toContain('correct-horse');
    return output
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  };
  expect((await events(1, 'apply')).at(-1)).toMatchObject({ type: 'diagnostic', '@level': 'error' });
  const applied = await events(0, 'apply', '-auto-approve');
  expect(applied.map(({ type }) => type).join(' ')).toBe(
    'version planned_change planned_change change_summary outputs apply_start apply_complete apply_start apply_complete change_summary outputs',
  );
  expect(applied[6].hook).toMatchObject({
    resource: { addr: 'terraform_data.server', resource_key: null },
    action: 'create',
    id_key: 'id',
  });
  const planned = await events(0, 'plan', '-var=image=v2');
  expect(planned[2].change).toMatchObject({ action: 'replace', reason: 'cannot_update' });
  expect(planned[3].changes).toMatchObject({ add: 1, change: 1, remove: 1, operation: 'plan' });
});

test('show -json holds all that Terraform 1.15.5 gave for the same plan, but for the documented differences', async () => {
  const p = fixture('plan-json');
  p.write('terraform.tfstate', p.read('written-by-terraform.json'));
  const ours = await p.plan('-var=release=2');
  const { timestamp, variables, relevant_attributes, ...theirs } = JSON.parse(p.read('terraform-plan.json'));
  const { root_module: prior } = ours.prior_state.values;
  prior.resources = prior.resources.filter(({ mode }: any) => mode === 'managed');
  expect(ours).toMatchObject(theirs);
  expect(relevant_attributes).toEqual(expect.arrayContaining(ours.relevant_attributes));
});
