// What the build asks of esbuild beyond its defaults. Each of these shortens the start of a run.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { build } from 'esbuild';

export const root = join(import.meta.dirname, '..');
export const shared = { absWorkingDir: root, bundle: true, platform: 'node', target: 'node20', write: false };

const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const isOurs = (path) => path.startsWith(join(root, 'src'));

/**
 * Evaluation is synchronous, so it loads a library on first use with require(). esbuild would put that library into
 * the caller's chunk. This gives it a chunk of its own, which `libraries` takes, or leaves it to node_modules if
 * it is among the `dependencies`.
 */
export const requiredLibraries = (libraries) => ({
  name: 'required-libraries',
  setup(bundler) {
    async function bundled(name) {
      const stdin = { contents: `module.exports = require('${name}');`, resolveDir: root };
      const { outputFiles, metafile } = await build({ ...shared, stdin, minifyWhitespace: true, metafile: true });
      const { text } = outputFiles[0];
      const hash = createHash('sha256').update(text).digest('hex').slice(0, 8);
      return { file: `library-${name.replace(/\W/g, '-')}-${hash}.js`, text, inputs: Object.keys(metafile.inputs) };
    }
    bundler.onResolve({ filter: /^[^.]/ }, async ({ kind, importer, path }) => {
      if (kind !== 'require-call' || !isOurs(importer)) return undefined;
      if (path.startsWith('node:') || path in dependencies) return { path, external: true };
      if (!libraries.has(path)) libraries.set(path, bundled(path));
      return { path: `./${(await libraries.get(path)).file}`, external: true };
    });
  },
});

/** Our files that these import, at any depth, and not on demand. */
async function importedBy(files) {
  const options = { entryPoints: files, outdir: 'dist', packages: 'external', metafile: true };
  const { inputs } = (await build({ ...shared, ...options })).metafile;
  const found = new Set(files);
  for (const file of found) {
    for (const { path, kind, external } of inputs[file].imports)
      if (kind === 'import-statement' && !external) found.add(path);
  }
  return found;
}

/**
 * esbuild makes a chunk for each set of entry points that share some code, which would cut what every plan needs
 * into sixty. Here each file outside that core, and outside what `main` imports, imports all of it, so it stays one.
 */
export async function oneCore(main, coreFiles) {
  const inside = await importedBy([main, ...coreFiles]);
  const imports = coreFiles.map((file) => `import ${JSON.stringify(join(root, file))};`).join('');
  return {
    name: 'one-core',
    setup(bundler) {
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        if (!isOurs(path) || inside.has(relative(root, path).replaceAll(sep, '/'))) return undefined;
        return { contents: imports + readFileSync(path, 'utf8'), loader: 'ts' };
      });
    },
  };
}

/** What a library imports for a feature that we never reach, by that library's name. */
const UNUSED = new Map([
  // It would load Node's networking too, for subcommands that are programs.
  ['node:child_process', 'commander'],
  // A JavaScript engine, for proxy scripts.
  ['pac-proxy-agent', 'proxy-agent'],
  ['kerberos', 'proxy-agent-negotiate'],
]);

export const withoutUnused = {
  name: 'without-unused',
  setup(bundler) {
    bundler.onResolve({ filter: new RegExp(`^(${[...UNUSED.keys()].join('|')})$`) }, ({ importer, path }) =>
      importer.includes(join('node_modules', UNUSED.get(path), sep)) ? { path, namespace: 'empty' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: '' }));
  },
};
