// The page that lists each provider's rules, which follows from the rows.
import { BOOKS } from '../../src/providers/rules/books';
import { parentsIn, placesIn } from '../../src/providers/rules/names';
import {
  ONLY,
  type Book,
  type DataRule,
  type Members,
  type Name,
  type Part,
  type Rule,
} from '../../src/providers/rules/vocabulary';

const code = (text: string) => `\`${text}\``;
const codes = (names: readonly string[]) => [...new Set(names)].map(code).join(', ');
const places = (parts: readonly Part[]) => codes(parts.flatMap(placesIn));
const object = ({ kind, parts }: Name) => `${code(kind)} (${places(parts)})`;
const objects = (names: readonly Name[]) => [...new Set(names.map(object))].join(', ');

function setting(owned: string | Members): string {
  if (typeof owned === 'string') return owned;
  return typeof owned.setting === 'string' ? owned.setting : `setting that ${places([owned.setting])} chooses`;
}

const each = <T>(words: Readonly<Record<string, T>> | undefined, say: (name: string, value: T) => string) =>
  Object.entries(words ?? {}).map(([name, value]) => say(code(name), value));

function facts(type: string, row: Rule & DataRule) {
  const { name, owns, addsTo, redirectedBy, mirrors, follows } = row;
  const parents = parentsIn(row);
  const other = name && 'kind' in name && name.kind !== type ? `, as ${code(name.kind)}` : '';
  return [
    name && (name === ONLY ? 'is the only one of its kind' : `is named by ${places([name].flat())}${other}`),
    row.refusesTakenName && 'cannot be created while its name is taken',
    parents[0] && `lives in ${objects(parents)}`,
    owns && `owns its parent's ${owns}`,
    addsTo && `adds to its parent's ${setting(addsTo)}${addsTo.key[0] ? `, by ${places(addsTo.key)}` : ''}`,
    ...each(row.inline, (argument, owned) => `${argument} owns the ${setting(owned)}`),
    row.steering?.[0] && `two blocks for it may differ in ${codes(row.steering)}`,
    row.onImport && `is imported with the defaults of ${codes(Object.keys(row.onImport))}`,
    ...each(row.links, (argument, { kind }) => `${argument} is written again when its ${code(kind)} is renewed`),
    redirectedBy && `is renewed by a change of ${codes(redirectedBy)}`,
    mirrors && `mirrors other objects in ${codes(mirrors)}`,
    row.shownIn && `is mirrored by ${objects(row.shownIn)}`,
    ...each(row.compare, (argument, { rule }) => `${argument} is no change if: ${rule}`),
    ...each(
      row.files,
      (argument, hashes) => `${argument} names a file${hashes[0] ? `, with a hash in ${codes(hashes)}` : ''}`,
    ),
    ...each(row.witnesses, (result, again) => `${result} shows an overwrite${again[0] ? ', which is undone' : ''}`),
    ...each(row.copies, (result, from) => `${result} repeats the secrets of ${code(from)}`),
    row.pure && 'is pure',
    follows && `keeps ${codes(follows)} known while the read waits for an update`,
  ].filter(Boolean);
}

function section(source: string, { resources = {}, dataSources = {}, everyType, scope, isSelfContained }: Book) {
  const rows = [
    ...Object.entries(resources).sort(([a], [b]) => (a < b ? -1 : 1)),
    ...Object.entries(dataSources)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([type, row]) => [`data.${type}`, row] as const),
  ];
  const general = [
    isSelfContained && 'A create that was cut off is sent again.',
    scope && `Names hold within a ${code(scope.argument)}${scope.except ? ', but for those of global types' : ''}.`,
    everyType && `In every type, ${facts('', everyType).join('; ')}.`,
  ].filter(Boolean);
  const lines = rows.map(([type, row]) => `- ${code(type)}: ${facts(type, row).join('; ')}\n`);
  return `\n## ${source}\n${general[0] ? `\n${general.join(' ')}\n` : ''}${lines[0] ? `\n${lines.join('')}` : ''}`;
}

export async function rulesPage() {
  let text =
    '# Rules for each provider\n\n<!-- `npm run docs` writes this page, from the rows under src/providers/rules. -->\n\n' +
    "These hold for a built-in type and a binary's alike. [Planning](../planning.md#what-needs-a-rule) says what each does.\n";
  for (const [source, load] of BOOKS) text += section(source, await load());
  return text;
}
