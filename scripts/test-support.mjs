// Lets a script use the tests' own modules, which are TypeScript.
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { buildSync } from 'esbuild';

export const ROOT = join(import.meta.dirname, '..');

/** Where Terraform finds its providers, as the user has it: the tests' environment overrides these. */
const { TF_CLI_CONFIG_FILE, TF_PLUGIN_CACHE_DIR } = process.env;
export const TERRAFORM_SETTINGS = { TF_CLI_CONFIG_FILE, TF_PLUGIN_CACHE_DIR };

/** Gives the exports of modules under test/. From then on, the environment shuts out real AWS accounts. */
export function loadTestSupport(modules) {
  const require = createRequire(import.meta.url);
  require('../test/support/environment.js');
  const outfile = join(ROOT, '.cache', `${basename(process.argv[1], '.mjs')}.cjs`);
  buildSync({
    stdin: { contents: modules.map((name) => `export * from './${name}';`).join(''), resolveDir: join(ROOT, 'test') },
    define: { __dirname: JSON.stringify(join(ROOT, 'test', 'support')) },
    bundle: true,
    platform: 'node',
    packages: 'external',
    outfile,
  });
  return require(outfile);
}
