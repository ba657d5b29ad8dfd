// Evaluates configurations once more, with a token for each unknown text. That shows what two unknowns are made of.
import { decodeBody } from '../../config/decode';
import { collecting } from '../../language/syntax/diagnostics';
import { formatPath, type Path } from '../../language/values/path';
import { isWhollyKnown, mapChildren, stringValue, typeOf, type Value } from '../../language/values/value';
import type { DataSource } from '../../providers/provider';
import { dependenciesOf } from '../graph/declarations';
import { reachable, schedule } from '../schedule';
import { expandResource, publish, scopeAt, subjectAt, type Site } from '../walk/sites';
import { evaluateDeclaration } from '../walk/values';
import { attempt, callTo, startWalk, type Walk } from '../walk/walk';
import type { Change } from './plan';

/** Two characters for private use, which no function or encoding changes. */
export const [OPEN, CLOSE] = ['\uE000', '\uE001'];

function withTokens(value: Value, address: string, path: Path = []): Value {
  if (isWhollyKnown(value)) return value;
  if (value.kind !== 'unknown') return mapChildren(value, (part, key) => withTokens(part, address, [...path, key]));
  const name = value.sameAs ? `${value.sameAs.address}.${value.sameAs.attribute}` : `${address} ${formatPath(path)}`;
  return typeOf(value).kind === 'string' ? stringValue(OPEN + name + CLOSE) : value;
}

/** By address, the configurations of these blocks. One that cannot be evaluated with tokens is left out. */
export async function rehearse(
  real: Walk,
  changes: ReadonlyMap<string, Change>,
  ids: ReadonlySet<string>,
): Promise<Map<string, Value>> {
  const { graph, moment, variables } = real;
  const walk = startWalk(real, moment, variables);
  const configs = new Map<string, Value>();

  async function valueOf(site: Site): Promise<Value | undefined> {
    const { address, declaration } = site;
    const change = changes.get(address.text);
    const source = change?.action === 'read' ? (declaration.type as DataSource) : undefined;
    const isPure = source?.kind === 'pure' && !source.writesFiles;
    const config =
      (isPure || ids.has(declaration.id)) && collecting([], () => decodeBody(declaration.body, scopeAt(site), false));
    if (config) configs.set(address.text, config);
    const planned = change?.after && withTokens(change.after, address.text);
    if (!isPure || !config || !isWhollyKnown(config)) return planned;
    const call = { ...(await callTo(real, declaration.provider, subjectAt(site))), warn: () => undefined };
    return source.read(config, undefined, call).then(
      ({ value }) => value,
      () => planned,
    );
  }

  const needs = (id: string): string[] => dependenciesOf(graph, id);
  await schedule(reachable(ids, needs), needs, (id) => {
    const declaration = graph.declarations.get(id)!;
    if (declaration.kind !== 'resource') return evaluateDeclaration(walk, declaration);
    return attempt(walk, {}, 'Cannot evaluate', async () => {
      const groups = expandResource(walk, declaration);
      const values = new Map<Site, Value | undefined>();
      for (const site of groups.flatMap(({ sites }) => sites)) values.set(site, await valueOf(site));
      publish(declaration, groups, (site) => values.get(site));
    });
  });
  return configs;
}
