#!/usr/bin/env node
// Checks, on the cases of test/aws/cases, that Terraform plans nothing on tsiac's state and tsiac nothing on Terraform's,
// and lists the attributes that the two store differently. Needs a build, and terraform with the AWS provider 6.46.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { TERRAFORM_SETTINGS, loadTestSupport } from './test-support.mjs';

const { BIN, attributesIn, cases, files, project, startAws } = loadTestSupport([
  'aws/cases',
  'support/aws',
  'support/project',
]);

const PROGRAMS = { terraform: 'terraform', tsiac: BIN };
const aws = await startAws();
const p = project(files);
const env = { ...process.env, ...aws.env, ...TERRAFORM_SETTINGS, TF_INPUT: '0' };
const stored = () => attributesIn(p.state());

// It must not block: the emulator stops once nobody reads its log.
async function run(tool, ...args) {
  return (await promisify(execFile)(PROGRAMS[tool], args, { cwd: p.folder, env, maxBuffer: Infinity })).stdout;
}

const differingNames = (a, b) =>
  Object.keys({ ...a, ...b }).filter((name) => JSON.stringify(a?.[name]) !== JSON.stringify(b?.[name]));

async function checkPlan(reader, writer, variable) {
  await run(reader, 'plan', '-out=check.plan', variable);
  const plan = JSON.parse(await run(reader, 'show', '-json', 'check.plan'));
  const changes = (plan.resource_changes ?? []).filter(
    ({ mode, change }) => mode === 'managed' && change.actions[0] !== 'no-op',
  );
  console.log(`${reader} on the state of ${writer}, with ${variable}: ${changes.length} changes`);
  for (const { address, change } of changes) {
    const excuse = reader === 'terraform' && cases.get(address).terraformNeverSettles;
    console.log(
      `  ${address}: ${change.actions} ${differingNames(change.before, change.after)}${excuse ? ` (known: ${excuse})` : ''}`,
    );
    if (!excuse) process.exitCode = 1;
  }
}

// Neither tool tells an empty collection from null, nor one spelling of a JSON text from another.
function essence(value) {
  if (typeof value === 'string' && value.startsWith('{"')) return essence(JSON.parse(value));
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  const entries = Object.entries(value).map(([key, part]) => [key, essence(part)]);
  const present = entries.filter(([, part]) => part !== undefined).sort(([a], [b]) => (a < b ? -1 : 1));
  return present.length > 0 ? Object.fromEntries(present) : undefined;
}

async function listStoredDifferences(variable) {
  await run('tsiac', 'apply', '-refresh-only', '-auto-approve', variable);
  const [ours, state] = [stored(), p.read('terraform.tfstate')];
  await run('terraform', 'apply', '-refresh-only', '-auto-approve', variable);
  for (const [address, theirs] of stored()) {
    const [a, b] = [essence(ours.get(address)), essence(theirs)];
    for (const name of differingNames(a, b)) {
      const shown = [a, b].map((each) => JSON.stringify(each?.[name] ?? null).slice(0, 200));
      console.log(`  note: ${address}.${name} is ${shown[0]} in tsiac and ${shown[1]} in Terraform`);
    }
  }
  p.write('terraform.tfstate', state);
}

try {
  const required = { aws: { source: 'hashicorp/aws', version: '~> 6.46' } };
  p.write('versions.tf.json', JSON.stringify({ terraform: { required_providers: required } }));
  await run('terraform', 'init');
  for (const [writer, reader] of [
    ['tsiac', 'terraform'],
    ['terraform', 'tsiac'],
  ]) {
    for (const variable of ['-var=updated=false', '-var=updated=true']) {
      await run(writer, 'apply', '-auto-approve', variable);
      await checkPlan(reader, writer, variable);
    }
    if (writer === 'tsiac') await listStoredDifferences('-var=updated=true');
    await aws.reset();
    for (const name of ['terraform.tfstate', 'terraform.tfstate.backup'].filter(p.exists)) p.remove(name);
  }
} finally {
  await aws.stop();
}
