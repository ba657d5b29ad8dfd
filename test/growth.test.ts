// Guards growth by counting work: V8's coverage tells how often each block of our code ran.
import { readFileSync, readdirSync, utimesSync } from 'node:fs';
import { fixture, project, type Project } from './support/project';

const [SMALL, LARGE] = [200, 1600];

/** The scripts that a run loaded, with the count of each block. */
async function coverageOf(p: Project, ...args: string[]): Promise<any[]> {
  p.env.NODE_V8_COVERAGE = p.path(`coverage-${crypto.randomUUID()}`);
  // Bytecode that was compiled without coverage counts nothing.
  p.env.XDG_CACHE_HOME = p.path('cache');
  await p.ok(...args);
  const [report] = readdirSync(p.env.NODE_V8_COVERAGE);
  return JSON.parse(readFileSync(`${p.env.NODE_V8_COVERAGE}/${report}`, 'utf8')).result.filter(({ url }: any) =>
    url.startsWith('file:'),
  );
}

async function workOf(p: Project, ...args: string[]) {
  const ranges = (await coverageOf(p, ...args)).flatMap(({ functions }) =>
    functions.flatMap(({ ranges }: any) => ranges),
  );
  return ranges.reduce((sum, { count }) => sum + count, 0);
}

const workload = (name: string) => (size: number) => fixture(`workloads/${name}`, { TF_VAR_size: String(size) });

const chain = (size: number) => {
  const link = (_: unknown, i: number) =>
    `resource "terraform_data" "r${i + 1}" { triggers_replace = terraform_data.r${i}.id }\n`;
  return project({ 'main.tf': `resource "terraform_data" "r0" {}\n${Array.from({ length: size }, link).join('')}` });
};

const allToAll = (size: number) =>
  project({
    'main.tf': `resource "terraform_data" "a" { count = ${size / 2} }
      locals { ids = terraform_data.a[*].id }
      resource "terraform_data" "b" {
        count = ${size / 2}
        triggers_replace = element(local.ids, count.index)
        lifecycle { create_before_destroy = true }
      }`,
  });

/** Each of these expressions goes through all the services, and is the same for every instance. */
const sameForAll = (size: number) =>
  project({
    'services.json': JSON.stringify(
      Object.fromEntries(Array.from({ length: size / 2 }, (_, i) => [`s${i}`, { image: 'v1' }])),
    ),
    'main.tf': `resource "terraform_data" "a" {
        for_each = yamldecode(file("services.json"))
        input    = jsondecode(file("\${path.module}/services.json"))[each.key].image
      }
      locals { all = values(terraform_data.a) }
      module "m" {
        source   = "./m"
        count    = ${size / 2}
        name     = local.all.*.output[count.index]
        services = { for name, each in terraform_data.a : name => { image = each.input } }
        secrets  = terraform_data.a
      }`,
    'm/main.tf': `variable "name" {}
      variable "secrets" { sensitive = true }
      variable "services" {
        type = map(object({ image = string, replicas = optional(number, 1) }))
        validation {
          condition     = alltrue([for each in var.services : each.replicas > 0])
          error_message = "None may be idle."
        }
      }
      resource "terraform_data" "b" { input = [var.name, merge(var.services, { more = null }).s0] }`,
  });

test.each([
  ['flat', workload('flat'), 'terraform_data.host[0]'],
  ['modules', workload('modules'), 'module.service[0].terraform_data.service'],
  ['a chain', chain, 'terraform_data.r0'],
  ['blocks that refer to each other whole', allToAll, 'terraform_data.a[0]'],
  ['what is the same for every instance', sameForAll, 'terraform_data.a["s0"]'],
])('on %s, eight times the size is at most ten times the work', async (_, make, replaced) => {
  const steps = [
    ['apply', '-auto-approve'],
    ['plan'],
    ['apply', '-auto-approve', `-replace=${replaced}`],
    ['destroy', '-auto-approve'],
  ];
  const [small, large] = [make(SMALL), make(LARGE)];
  for (const step of steps) {
    const [less, more] = await Promise.all([workOf(small, ...step), workOf(large, ...step)]);
    expect(more / less).toBeGreaterThan(3);
    expect(more / less).toBeLessThan(10);
  }
});

test('explaining an edit of a large map, in each instance, is linear too', async () => {
  const work = async (size: number) => {
    const map = (value: string) => Array.from({ length: size }, (_, i) => `k${i} = ${value}`).join('\n');
    const p = project({
      'terraform.tfvars': `all = {\n${map('"a"')}\n}`,
      'main.tf': `variable "all" {}
        locals { all = {\n${map('1')}\n} }
        resource "terraform_data" "a" {
          for_each = var.all
          input    = [each.value, local.all[each.key]]
        }`,
    });
    await p.apply();
    p.write('terraform.tfvars', `all = {\n${map('"b"')}\n}`);
    p.write('main.tf', p.read('main.tf').replaceAll('= 1', '= 2'));
    return workOf(p, 'plan');
  };
  const [less, more] = await Promise.all([work(SMALL), work(LARGE)]);
  expect(more / less).toBeLessThan(10);
});

test('a run loads only the SDK clients and libraries that its configuration uses', async () => {
  const loadedBy = async (text: string) => {
    const scripts = await coverageOf(project({ 'main.tf': text }), 'validate');
    const sources = scripts.map(({ url }) => readFileSync(new URL(url), 'utf8')).join('');
    const clients = [...sources.matchAll(/com\.amazonaws\.(\w+)/g)].map(([, service]) => service);
    return [
      ...new Set(clients),
      ...scripts.flatMap(
        ({ url }) => /\/library-(.+)-\w+\.js$/.exec(url)?.[1] ?? /node_modules\/([^/]+)/.exec(url)?.[1] ?? [],
      ),
    ];
  };
  expect(await loadedBy('resource "terraform_data" "a" {}')).toEqual([]);
  expect(await loadedBy('resource "aws_kms_key" "a" {}')).toEqual(['kms']);
  expect(await loadedBy('locals { a = regex("a", "a") }')).toEqual(['re2js']);
});

test('what every plan needs is a few chunks', async () => {
  expect((await coverageOf(project({ 'main.tf': 'resource "terraform_data" "a" {}' }), 'plan')).length).toBeLessThan(
    16,
  );
});

test("a run that fills the bytecode cache clears out another version's old files", async () => {
  const folder = `cache/tsiac/bytecode-${process.version}-${process.arch}/validate`;
  const p = project({ [`${folder}/old.js`]: '', [`${folder}/recent.js`]: '' });
  p.env.XDG_CACHE_HOME = p.path('cache');
  utimesSync(p.path(`${folder}/old.js`), 0, 0);
  await p.ok('validate');
  expect([p.exists(`${folder}/old.js`), p.exists(`${folder}/recent.js`)]).toEqual([false, true]);
  expect(readdirSync(p.path(folder))).toContainEqual(expect.stringMatching(/-main-\w+\.js$/));
});

test('instances do not share a file that the apply writes between them', async () => {
  const p = project({
    'note.txt': 'old',
    'main.tf': `resource "terraform_data" "a" {
        count = 4
        provisioner "local-exec" { command = "echo \${upper(trimspace(file("note.txt")))} >>seen.txt" }
        provisioner "local-exec" { command = "echo v\${count.index} >note.txt" }
      }
      resource "terraform_data" "b" {
        count = 4
        input = [for _ in range(3) : lower(uuid())]
      }
      output "ids" { value = length(distinct(flatten(terraform_data.b[*].output))) }`,
  });
  await p.apply('-parallelism=1');
  expect(p.read('seen.txt')).toBe('OLD\nV0\nV1\nV2\n');
  expect(await p.output('ids')).toBe('12');
});

test('module instances share a local only while its inputs are the same, and never a uuid', async () => {
  const p = project({
    'main.tf': `module "m" {
        source = "./m"
        count  = 4
        name   = ["same", "same", "same", sensitive("same")][count.index]
        size   = count.index
      }
      output "text" { value = join(" ", module.m[*].text) }
      output "hidden" { value = join(" ", module.m[*].hidden) }
      output "ids" { value = length(distinct(module.m[*].id)) }`,
    'm/main.tf': `variable "name" {}
      variable "size" {}
      variable "unit" { default = "gb" }
      locals {
        unit   = upper(var.unit)
        text   = "\${var.size}\${local.unit}"
        hidden = issensitive(var.name)
        id     = "\${var.unit}\${uuid()}"
      }
      output "text" { value = local.text }
      output "hidden" { value = local.hidden }
      output "id" { value = local.id }`,
  });
  expect((await p.ok('plan')).stdout).toMatch(/"false false false true"[^]*"0GB 1GB 2GB 3GB"/);
  await p.apply();
  expect(await p.output('ids')).toBe('4');
});
