#!/usr/bin/env node
// Runs fixtures/ciphertext against moto on loopback: apply, an empty plan, a new secret, and destroy.
import { spawnSync } from 'node:child_process';
import { loadTestSupport } from './test-support.mjs';

const { BIN, fixture, startAws } = loadTestSupport(['support/aws', 'support/project']);
const aws = await startAws();
const { folder } = fixture('ciphertext');

function tsiac(secret, ...args) {
  console.log(`\n$ TF_VAR_api_key=${secret.replace(/-.*/, '-…')} tsiac ${args.join(' ')}`);
  const env = { ...process.env, ...aws.env, TF_VAR_api_key: secret };
  const { status } = spawnSync(process.execPath, [BIN, ...args], { cwd: folder, env, stdio: 'inherit' });
  if (status !== 0) throw new Error(`tsiac ${args[0]} exited with ${status}.`);
}

try {
  tsiac('first-api-key', 'apply', '-auto-approve');
  tsiac('first-api-key', 'plan', '-detailed-exitcode');
  tsiac('second-api-key', 'apply', '-auto-approve', '-verify');
  tsiac('second-api-key', 'destroy', '-auto-approve');
} finally {
  await aws.stop();
}
