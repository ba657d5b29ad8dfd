#!/usr/bin/env node
// Prints the path of Terraform, for the tests in which the two tools share a folder. Installs it on first use.
import { join } from 'node:path';
import { condaEnvironment } from './conda.mjs';

console.log(join(condaEnvironment('terraform-1.15.5', ['terraform=1.15.5']), 'bin', 'terraform'));
