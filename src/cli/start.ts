// Loads the bundle's chunks with the bytecode that earlier runs compiled, which is a third of a small plan's time.
// Node has a cache of its own only from version 22.
import { existsSync, readFileSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { readCached, writeCached } from '../cache-file';
import { ifPossible } from '../if-possible';
import { Workdir } from '../workdir';

/** The first chunk's name, which the build fills in. */
declare const MAIN_CHUNK: string;

// By default V8 optimises so early that most plans end before it pays off. Later versions of V8 lack this flag.
function optimise(when: 'late' | 'as usual'): void {
  if (process.version.startsWith('v20.')) setFlagsFromString(`--interrupt-budget=${when === 'late' ? 1200000 : 67584}`);
}

/** Bytecode is good only under the flags that it was compiled with, and Node's own was with the usual ones. */
function requireOutside(name: string): unknown {
  optimise('as usual');
  try {
    return require(name);
  } finally {
    optimise('late');
  }
}

// Only what a run has used is compiled, so each command has a cache of its own.
const command = process.argv.slice(2).find((word) => /^[a-z]+$/.test(word)) ?? 'help';
const folder = new Workdir(process.cwd(), process.env).cache(`bytecode-${process.version}-${process.arch}`, command);

// Bytecode bears the path that it was compiled from, which errors then show, so each installation has its own.
const installation = `${__dirname.replace(/\W+/g, '-').slice(-100)}-`;
const KEPT_MS = 7 * 24 * 3600 * 1000;

const loaded = new Map<string, { exports: unknown }>();
const uncached = new Map<string, Script>();

/** A chunk's name holds a hash of its content, so a cache under that name is never out of date. */
function load(name: string): unknown {
  if (!name.startsWith('./')) return requireOutside(name);
  if (!loaded.has(name)) {
    const filename = join(__dirname, name);
    // V8 trusts the bytes that it is given, and crashes on damaged ones.
    const cachedData = folder ? readCached(join(folder, installation + basename(name))) : undefined;
    const script = new Script(`(function (module, require, __dirname) {${readFileSync(filename, 'utf8')}\n})`, {
      filename,
      cachedData,
    });
    if (script.cachedDataRejected ?? true) uncached.set(name, script);
    script.runInThisContext()(loaded.set(name, { exports: {} }).get(name), load, __dirname);
  }
  return loaded.get(name)!.exports;
}

/** Other installations share the folder, so a file that is of no use to this one goes only once it is old. */
function prune(from: string): void {
  for (const name of readdirSync(from)) {
    const isOld = (): boolean => Date.now() - statSync(join(from, name)).mtimeMs > KEPT_MS;
    const isUsed = name.startsWith(installation) && existsSync(join(__dirname, name.slice(installation.length)));
    if (!isUsed && isOld()) rmSync(join(from, name));
  }
}

function store(into: string): void {
  for (const [name, script] of uncached)
    writeCached(join(into, installation + basename(name)), script.createCachedData());
  prune(into);
}

process.on('exit', () => folder && uncached.size > 0 && ifPossible(() => store(folder)));

// Node loads these two on first use, which nearly every command makes.
if (command !== 'version') void [process.stdout, crypto];
optimise('late');
load(MAIN_CHUNK);
