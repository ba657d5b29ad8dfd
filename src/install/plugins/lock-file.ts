// .terraform.lock.hcl: the version of each provider binary that was chosen, and its checksums.
import { stringLiteral } from '../../language/syntax/literal';
import { parseBody } from '../../language/syntax/parse';
import { readSource } from '../../language/syntax/source';
import { argumentIn, literalText, literalTexts } from '../../language/syntax/static';
import type { Expression } from '../../language/syntax/tree';
import { sortedByKey } from '../../language/values/order';
import { compareVersions, parseTerms } from '../../config/versions';
import type { Workdir } from '../../workdir';

export const LOCK_FILE = '.terraform.lock.hcl';

export interface Locked {
  readonly version: string;
  readonly constraints: string | undefined;
  readonly hashes: readonly string[];
}

/** By the provider's full address. */
export function readLockFile(workdir: Workdir): Map<string, Locked> {
  if (!workdir.exists(LOCK_FILE)) return new Map();
  const entries = new Map<string, Locked>();
  for (const { type, labels, body } of parseBody(readSource(workdir, LOCK_FILE)).content().blocks) {
    if (type !== 'provider') continue;
    const argument = (name: string): Expression | undefined => argumentIn(body.content(), name);
    entries.set(labels[0] ?? '', {
      version: literalText(argument('version')) ?? '',
      constraints: literalText(argument('constraints')),
      hashes: literalTexts(argument('hashes')) ?? [],
    });
  }
  return entries;
}

const OPERATOR_ORDER = ['>', '>=', '=', '~>', '<=', '<', '!='];

/** Terraform refuses a lock file unless each term is written in full, once, and in the order of its version. */
export function normalizeConstraints(constraints: string): string {
  const terms = parseTerms(constraints)!.map(({ operator, bound: { parts, prerelease } }) => {
    const length = operator === '~>' && parts.length < 3 ? 2 : 3;
    const version = [...parts, 0, 0].slice(0, length).join('.') + (prerelease ? `-${prerelease}` : '');
    const written = operator === '=' ? version : `${operator} ${version}`;
    return { version, rank: OPERATOR_ORDER.indexOf(operator), length, written };
  });
  terms.sort((a, b) => compareVersions(a.version, b.version) || a.rank - b.rank || b.length - a.length);
  return [...new Set(terms.map(({ written }) => written))].join(', ');
}

/** In the layout that Terraform writes, so that neither tool rewrites the other's lines. */
export function printLockFile(workdir: Workdir, entries: ReadonlyMap<string, Locked>): string {
  const blocks = Array.from(sortedByKey(entries), ([address, { version, constraints, hashes }]) => {
    const lines = [
      ...(constraints
        ? [`version     = ${stringLiteral(version)}`, `constraints = ${stringLiteral(constraints)}`]
        : [`version = ${stringLiteral(version)}`]),
      ...(hashes.length > 0 ? ['hashes = [', ...hashes.map((hash) => `  ${stringLiteral(hash)},`), ']'] : []),
    ];
    return `provider ${stringLiteral(address)} {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`;
  });
  const heading = workdir.exists(LOCK_FILE)
    ? /^(#.*\r?\n)*/.exec(readSource(workdir, LOCK_FILE).text)![0]
    : '# Written by "tsiac init". Keep it in version control.\n';
  return [heading, ...blocks].join('\n');
}
