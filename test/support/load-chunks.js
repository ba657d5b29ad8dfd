// Loads each chunk of a bundle, and checks that it has the names that are taken from it on demand. An import() of a
// CommonJS package has all its names in the source, and only `default` in the bundle. Usage: node load-chunks.js DIST
const { readFileSync, readdirSync } = require('node:fs');
const { join } = require('node:path');

const [dist] = process.argv.slice(2);
/** Loading one of these starts a run. */
const PROGRAMS = /^(start\.js|main-|function-worker)/;
const IMPORT = String.raw`Promise\.resolve\(\)\.then\(\(\)=>\w+\(require\("\./(?<chunk>[^"]+)"\)(?:,1)?\)\)`;
const USES = [
  String.raw`\{(?<names>[^{}]*)\}=await ${IMPORT}`,
  String.raw`\(await ${IMPORT}\)\.(?<names>\w+)`,
  String.raw`${IMPORT}\.then\(\(\{(?<names>[^{}]*)\}\)`,
].map((pattern) => new RegExp(pattern, 'g'));

const found = { loaded: 0, namesChecked: 0, faults: [] };
for (const file of readdirSync(dist).filter((name) => name.endsWith('.js'))) {
  try {
    if (!PROGRAMS.test(file)) {
      require(join(dist, file));
      found.loaded++;
    }
    const code = readFileSync(join(dist, file), 'utf8');
    for (const { groups } of USES.flatMap((use) => [...code.matchAll(use)])) {
      for (const name of groups.names.split(',').map((binding) => binding.split(':')[0])) {
        found.namesChecked++;
        if (!(name in require(join(dist, groups.chunk)))) found.faults.push(`${file}: ${groups.chunk} lacks ${name}`);
      }
    }
  } catch (error) {
    found.faults.push(`${file}: ${error.message}`);
  }
}
console.log(JSON.stringify(found));
