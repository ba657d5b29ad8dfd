// Bundles src/ into dist/. Each import() becomes a chunk, so a run parses only the code that it uses.
import { mkdirSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, transform } from 'esbuild';
import { oneCore, requiredLibraries, root, shared, withoutUnused } from './build-plugins.mjs';
import { noticesFor } from './notices.mjs';

const MAIN = 'src/cli/main.ts';
const LIBRARY = 'src/index.ts';
const API = 'src/providers/public/api.ts';

/** What every plan loads is what these import. */
const CORE = ['src/roots/root.ts', 'src/roots/plan-options.ts', 'src/cli/terminal.ts', 'src/cli/views/choose.ts'];

const pendingLibraries = new Map();

const { outputFiles, metafile } = await build({
  ...shared,
  outdir: 'dist',
  entryPoints: [MAIN, 'src/providers/plugin/function-worker.ts', API, LIBRARY],
  entryNames: '[name]-[hash]',
  splitting: true,
  format: 'esm',
  mainFields: ['module', 'main'],
  minifySyntax: true,
  metafile: true,
  plugins: [requiredLibraries(pendingLibraries), await oneCore(MAIN, CORE), withoutUnused],
  logLevel: 'warning',
});

// esbuild splits only ES modules, and src/cli/start.ts can cache the bytecode only of scripts.
const asScript = {
  format: 'cjs',
  minifyWhitespace: true,
  banner: '"use strict";',
  supported: { 'dynamic-import': false },
};
// esbuild would define two getters for each export. Ours are never reassigned, so one plain object does.
const withPlainExports = (text) =>
  text.replace(/^export \{([^}]*)\};\s*$(?![^])/m, (_, names) => {
    const properties = names.replace(/(\S+) as ([^\s,]+)/g, '$2: $1');
    return `module.exports = { __esModule: true, ${properties} };`;
  });
// One other character, in a regular expression, would make V8 hold the whole chunk at two bytes for each.
const inAscii = (code) =>
  code.replace(/[\u0080-\uffff]/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);
const chunks = await Promise.all(
  outputFiles.map(async ({ path, text }) => {
    const name = basename(path);
    const inputs = Object.keys(metafile.outputs[`dist/${name}`].inputs);
    const isOurs = inputs.includes(CORE[0]) || inputs.every((input) => input.startsWith('src/'));
    const { code } = await transform(isOurs ? withPlainExports(text) : text, asScript);
    return [name, isOurs ? inAscii(code) : code];
  }),
);
const chunkOf = (entry) => `"./${chunks.find(([name]) => name.startsWith(`${entry}-`))[0]}"`;
const start = await build({ ...shared, entryPoints: ['src/cli/start.ts'], define: { MAIN_CHUNK: chunkOf('main') } });
/** A public entry. Each name is spelled out, for Node to find on an import. */
function entryFor(source, preferred = '') {
  const [path, { exports }] = Object.entries(metafile.outputs).find(([, each]) => each.entryPoint === source);
  const names = exports.map((name) => `exports.${name} = api.${name};`);
  return [`const api = ${preferred}require('./${basename(path)}');`, ...names].join('\n');
}
const libraries = await Promise.all(pendingLibraries.values());
const notices = noticesFor(root, [...Object.keys(metafile.inputs), ...libraries.flatMap(({ inputs }) => inputs)]);
const files = new Map([
  ...chunks,
  ...libraries.map(({ file, text }) => [file, text]),
  ['NOTICES.txt', notices],
  ['function-worker.js', `require(${chunkOf('function-worker')});`],
  ['index.js', entryFor(LIBRARY)],
  ['index.d.ts', readFileSync(join(root, 'src/api/types.d.ts'), 'utf8')],
  // Inside a run, `tsiac/provider` is that run's own API.
  ['provider.js', entryFor(API, "globalThis[Symbol.for('tsiac/provider')] ?? ")],
  ['provider.d.ts', readFileSync(join(root, 'src/providers/public/declarations.d.ts'), 'utf8')],
  ['start.js', start.outputFiles[0].text],
]);

// Each file is replaced in one step, and start.js last, so that a run during a build finds a whole bundle.
const dist = join(root, 'dist');
mkdirSync(dist, { recursive: true });
for (const [name, text] of files) {
  const draft = join(dist, `.${process.pid}`);
  writeFileSync(draft, text);
  renameSync(draft, join(dist, name));
}
for (const name of readdirSync(dist))
  if (!files.has(name) && !name.startsWith('.')) rmSync(join(dist, name), { force: true });
