#!/usr/bin/env node
// Lists how the requests of tsiac and Terraform differ, as each takes the cases of test/aws/cases through their life.
// Needs a build, and terraform with the AWS provider 6.46.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { TERRAFORM_SETTINGS, loadTestSupport } from './test-support.mjs';

const { BIN, files, project, startAws } = loadTestSupport(['aws/cases', 'support/aws', 'support/project']);

const STEPS = {
  create: ['apply', '-auto-approve'],
  plan: ['plan'],
  update: ['apply', '-auto-approve', '-var=updated=true'],
  revert: ['apply', '-auto-approve'],
  destroy: ['destroy', '-auto-approve'],
};
const MADE_UP = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{18}[0-9a-f]{8}|\b[0-9a-f]{32,}|\bAKIA\w{16}/g;
const NEVER_ALIKE = /(QueueUrl="http:..)[^/]*|((?:ClientRequestToken|CiphertextBlob|GrantId)=).*/;
const isRead = (call) => /:(Get|List|Describe|GET)/.test(call);

/** The leaves of a request, by path. Order is left out, since most lists are sets. */
function leavesOf(value, path) {
  if (typeof value === 'string' && /^\s*{\s*"/.test(value)) return leavesOf(JSON.parse(value), path);
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  if (entries.length === 0)
    return `${path}=${JSON.stringify(value)}`
      .replace(/\.\d+(?=[.=])/g, '')
      .replace(MADE_UP, '…')
      .replace(NEVER_ALIKE, '$1$2…');
  return entries.flatMap(([key, part]) => leavesOf(part, `${path}.${key}`));
}

async function requestsOf(program) {
  const aws = await startAws();
  const required = { aws: { source: 'hashicorp/aws', version: '~> 6.46' } };
  const p = project(files);
  const env = { ...process.env, ...aws.env, ...TERRAFORM_SETTINGS, TF_INPUT: '0' };
  const run = (args) => promisify(execFile)(program, args, { cwd: p.folder, env, maxBuffer: Infinity });
  try {
    if (program !== BIN) p.write('versions.tf.json', JSON.stringify({ terraform: { required_providers: required } }));
    // Moto lacks this call, and Terraform would go on retrying its 500.
    const call = 'iam:ListServiceSpecificCredentials';
    await aws.set({ faults: [{ call, times: 100, status: 404, code: 'NoSuchEntity' }] });
    await run(['init']);
    const sent = {};
    for (const [step, args] of Object.entries(STEPS)) {
      await run(args);
      sent[step] = (await aws.requests()).map(({ call, input }) => ({
        call: call.replace(MADE_UP, '…'),
        leaves: [leavesOf(input, '')].flat(),
      }));
    }
    return sent;
  } finally {
    await aws.stop();
  }
}

const without = (a, b) => a.leaves.filter((leaf) => !b.leaves.includes(leaf));
const distance = ([a, b]) => without(a, b).length + without(b, a).length;
const show = (tool, leaves) => leaves.length > 0 && console.log(`    ${tool}: ${leaves.join(' ').slice(0, 600)}`);

function compareWrites(ours, theirs) {
  const left = new Set([...ours, ...theirs].filter(({ call }) => !isRead(call)));
  const pairs = ours.flatMap((a) => theirs.filter((b) => left.has(b) && a.call === b.call).map((b) => [a, b]));
  for (const [a, b] of pairs.sort((x, y) => distance(x) - distance(y))) {
    if (!left.has(a) || !left.has(b)) continue;
    for (const each of [a, b]) left.delete(each);
    if (distance([a, b]) > 0) console.log(`  ${a.call}`);
    show('tsiac', without(a, b));
    show('terraform', without(b, a));
  }
  for (const each of left) {
    console.log(`  ${each.call}, from one tool alone`);
    show(ours.includes(each) ? 'tsiac' : 'terraform', each.leaves);
  }
}

const [ours, theirs] = await Promise.all([BIN, 'terraform'].map(requestsOf));
for (const step of Object.keys(STEPS)) {
  console.log(step);
  compareWrites(ours[step], theirs[step]);
  const extra = ours[step].filter(({ call }) => isRead(call) && !theirs[step].some((each) => each.call === call));
  for (const call of new Set(extra.map((each) => each.call))) console.log(`  ${call}, read by tsiac alone`);
}
