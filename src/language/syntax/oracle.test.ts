import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseToObject } from 'hcl2-parser';
import { Workdir } from '../../workdir';
import { parseFile } from './parse';
import { readSource } from './source';

/** hcl2-parser nests a block under its type and labels, in an array with the others of that name. */
function expectSameItems(body, theirs) {
  const { attributes, blocks } = body.content(() => undefined);
  const names = new Set([...attributes.map(({ name }) => name), ...blocks.map(({ type }) => type)]);
  expect([...names].sort()).toEqual(Object.keys(theirs).sort());
  for (const { type, labels, body: inner } of blocks) {
    expectSameItems(inner, labels.reduce((level, label) => level[label], theirs[type]).shift());
  }
  for (const { type } of blocks) expect(remaining(theirs[type])).toEqual([]);
}

const remaining = (level) => (Array.isArray(level) ? level : Object.values(level).flatMap(remaining));

const paths = readdirSync('fixtures', { recursive: true, encoding: 'utf8' }).filter(
  (path) => path.endsWith('.tf') && !path.includes('.terraform'),
);

test.each(paths)('hcl2-parser finds the same blocks and attributes in %s', (path) => {
  const file = readSource(new Workdir(process.cwd(), {}), join('fixtures', path));
  const { body, diagnostics } = parseFile(file);
  expect(diagnostics).toEqual([]);
  expectSameItems(body, parseToObject(file.text)[0]);
});
