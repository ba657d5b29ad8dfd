#!/usr/bin/env node
// Prints the path of a mirror that holds the real providers that the tests run. Installs them on first use.
// With the argument `aws`, it is a mirror of the AWS provider, which is kept apart because it takes 1.3 GB.
import { join } from 'node:path';
import { condaEnvironment } from './conda.mjs';

const [name, versions] =
  process.argv[2] === 'aws'
    ? ['provider-binary-aws-6.46.0', ['aws=6.46.0']]
    : ['provider-binaries-2', ['tls=4.3.0', 'time=0.14.0', 'local=2.9.0', 'restapi=3.0.0']];
const packages = versions.map((each) => `terraform-provider-${each}`);

console.log(join(condaEnvironment(name, packages), 'plugins'));
