#!/usr/bin/env node
// Prints the path of a mirror that holds real providers which the tests run. Installs them on first use.
// The argument chooses the mirror. That of the AWS provider is kept apart because it takes 1.3 GB.
import { join } from 'node:path';
import { condaEnvironment } from './conda.mjs';

const MIRRORS = {
  small: ['provider-binaries-2', ['tls=4.3.0', 'time=0.14.0', 'local=2.9.0', 'restapi=3.0.0']],
  aws: ['provider-binary-aws-6.46.0', ['aws=6.46.0']],
  others: ['provider-binaries-others-1', ['vault=5.9.0', 'postgresql=1.26.0', 'kubernetes=3.1.0', 'cloudinit=2.4.0']],
};

const [name, versions] = MIRRORS[process.argv[2] ?? 'small'];
const packages = versions.map((each) => `terraform-provider-${each}`);

console.log(join(condaEnvironment(name, packages), 'plugins'));
