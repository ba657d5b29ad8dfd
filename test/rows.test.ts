// A row that names what its type lacks is void in silence, so each is held against the real binary's schema.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { PLATFORM, binaryIn } from '../src/install/plugins/installed';
import { pluginProvider } from '../src/providers/plugin';
import { bookOf, BOOKS } from '../src/providers/rules/books';
import { lacking } from '../src/providers/rules/fit';
import { nameIn, parentsIn } from '../src/providers/rules/names';
import type { Part, Rule } from '../src/providers/rules/vocabulary';
import { isArgument } from '../src/providers/schema';
import { atEnd } from './support/cleanup';
import { installed } from './support/installed';
import { project } from './support/project';

/** By provider, the mirror that has it. */
const MIRRORS = {
  aws: 'aws',
  cloudinit: 'others',
  kubernetes: 'others',
  local: 'small',
  postgresql: 'others',
  tls: 'small',
  vault: 'others',
};

function open(source: string, mirror: string) {
  const folder = join(installed('provider-binaries', mirror), source);
  const [version] = readdirSync(folder);
  const binary = binaryIn(join(folder, version, PLATFORM), source)!;
  const { workdir } = project();
  const digest = `${source.replaceAll('/', '-')}-${version}`;
  return pluginProvider({ source, binary, version, digest, workdir, languageVersion: '1.15.0', onStop: atEnd });
}

/** The objects that a row expects another row to name. */
const othersIn = (row: Rule) => [...parentsIn(row), ...(row.shownIn ?? []), ...Object.values(row.links ?? {})];

/** Equal for two names that can be spelled alike. */
const shapeOf = (part: Part): string =>
  typeof part === 'string' || 'places' in part ? '_' : `${part.kind}(${part.parts.map(shapeOf)})`;

test('each book with rows is checked here', async () => {
  const withRows: string[] = [];
  for (const [source, load] of BOOKS) {
    const { resources, dataSources } = await load();
    if (resources ?? dataSources) withRows.push(source.split('/')[1]);
  }
  expect(withRows.sort()).toEqual(Object.keys(MIRRORS));
});

describe.each(Object.entries(MIRRORS))('the rows of %s', (name, mirror) => {
  const source = `registry.terraform.io/hashicorp/${name}`;

  test('name only types and attributes that the binary has', async () => {
    const [provider, { resources = {}, dataSources = {}, scope }] = [
      await open(source, mirror),
      (await bookOf(source))!,
    ];
    const missing: string[] = [];
    for (const [type, row] of Object.entries(resources)) {
      const { schema } = (await provider.resourceType(type)) ?? {};
      if (!schema) {
        missing.push(type);
        continue;
      }
      // Without the scope's argument, a name would hold in all regions.
      const scoping = scope && !scope.except?.test(type) ? [scope.argument] : [];
      const strays = [...(row.steering ?? []), ...Object.keys(row.onImport ?? {}), ...scoping].filter((each) => {
        const attribute = schema.attributes.get(each);
        return !attribute || !isArgument(attribute);
      });
      missing.push(...[...lacking(row, schema), ...strays].map((place) => `${type}.${place}`));
    }
    for (const [type, row] of Object.entries(dataSources)) {
      const { schema } = (await provider.dataSource(type)) ?? {};
      missing.push(...(schema ? lacking(row, schema).map((place) => `data.${type}.${place}`) : [`data.${type}`]));
    }
    expect(missing).toEqual([]);
  }, 600_000);

  test('spell each object as its own row does', async () => {
    const rows = Object.entries((await bookOf(source))!.resources ?? {});
    const own = new Set(rows.flatMap(([type, row]) => nameIn(type, row) ?? []).map(shapeOf));
    const strays = rows.flatMap(([type, row]) =>
      othersIn(row).flatMap((other) => (own.has(shapeOf(other)) ? [] : `${type}: ${shapeOf(other)}`)),
    );
    expect(strays).toEqual([]);
  });
});
