#!/usr/bin/env node
// Prints the path of Vault, for the tests against a real server. Installs it on first use.
import { join } from 'node:path';
import { condaEnvironment } from './conda.mjs';

console.log(join(condaEnvironment('vault-2.0.1', ['vault=2.0.1']), 'bin', 'vault'));
