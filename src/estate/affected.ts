// Whether some changed files can affect a root.
import { readdirSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import type { BoundBody } from '../config/bind';
import { modulesUnder, type ModuleNode } from '../config/model';
import { writtenIn } from '../engine/explain/pieces';
import { textIn } from '../engine/secrets/secrets';
import { providerScope, type Walk } from '../engine/walk/walk';
import { expandResource, scopeAt } from '../engine/walk/sites';
import { ifPossible } from '../if-possible';
import { evaluate } from '../language/evaluate/evaluate';
import type { Scope } from '../language/evaluate/scope';
import { collecting, textOf } from '../language/syntax/diagnostics';
import { callsIn } from '../language/syntax/references';
import { childrenOf, isWhollyKnown, type Value } from '../language/values/value';
import { REMOTE_STATE } from '../providers/builtin/remote-state';
import type { Project } from '../roots/project';
import { glance, unseenModules } from './survey';

const READS_FILES = /^(core::)?(file\w*|templatefile)$/;

export const isWithin = (path: string, place: string): boolean => path === place || path.startsWith(join(place, sep));

/** A provider may be given a file or folder in any argument, or in a command. Those inside the root count anyway. */
function outsidePathsIn(value: Value): string[] {
  if (value.kind !== 'string') return [...childrenOf(value)].flatMap(outsidePathsIn);
  const leadsOut = (word: string): boolean =>
    /(^|\/)\.\.(\/|$)/.test(word) || (isAbsolute(word) && /\w.*\/\w/.test(word));
  return [value.value, ...value.value.split(/[\s"'=]+/)].filter(leadsOut);
}

/** Nothing stands for a path that only a plan can tell. */
function pathsGivenIn(body: BoundBody, scope: Scope): (string | undefined)[] {
  const blocks = [...body.blocks.values()].flat();
  const paths = [...body.arguments.values(), ...blocks.flatMap(({ dynamic }) => dynamic?.forEach ?? [])].flatMap(
    (expression) => {
      const value = collecting([], () => evaluate(expression, scope));
      const isHidden = !(value && isWhollyKnown(value)) && textOf(expression.range).includes('../');
      return [...(value ? outsidePathsIn(value) : []), ...(isHidden ? [undefined] : [])];
    },
  );
  return [...paths, ...blocks.flatMap((block) => pathsGivenIn(block.body, scope))];
}

/** Evaluating the arguments also makes the walk note what the file functions read. */
function pathsGivenToProviders(walk: Walk): (string | undefined)[] {
  return [...walk.graph.declarations.values()].flatMap((declaration) => {
    if (declaration.kind === 'provider')
      return declaration.body ? pathsGivenIn(declaration.body, providerScope(walk, declaration)) : [];
    if (declaration.kind !== 'resource') return [];
    const bodies = [declaration.body, ...declaration.provisioners.map(({ body }) => body)];
    const sites = collecting([], () => expandResource(walk, declaration))?.flatMap((group) => group.sites) ?? [];
    const paths = sites.flatMap((site) => bodies.flatMap((body) => pathsGivenIn(body, scopeAt(site))));
    return declaration.resource.type === REMOTE_STATE ? [] : paths;
  });
}

/** `isComplete` is false if a module or a file function was not reached, or only a plan can tell some path. */
async function pathsReadBy(project: Project): Promise<{ paths: string[]; isComplete: boolean }> {
  const walk = await glance(project, () => true);
  const given = pathsGivenToProviders(walk);
  const paths = given.filter((path) => path !== undefined);
  const isSeen = paths.length === given.length && !unseenModules(project)[0];
  const reads = walk.moment.reads!;
  for (const [call, looks] of reads) {
    // A pattern leads as far as its first wildcard.
    const pathOf = ([path, pattern]: readonly Value[]): string =>
      call.name.endsWith('fileset')
        ? join(textIn(path!), textIn(pattern!).replace(/[^/]*[*?[{].*/s, ''))
        : textIn(path!);
    for (const args of looks.values()) paths.push(pathOf(args));
  }
  const own = [...walk.graph.declarations.values()].filter(({ node }) => !node.isDownloaded);
  const calls = own.flatMap((declaration) => writtenIn(declaration)?.expressions.flatMap(callsIn) ?? []);
  return { paths, isComplete: isSeen && calls.every((call) => !READS_FILES.test(call.name) || reads.has(call)) };
}

function codeOf({ module }: ModuleNode): string[] {
  const paths = [...module.requiredProviders.values()].flatMap(({ code }) => (code?.kind === 'path' ? code.name : []));
  return paths.map((path) => (/\.[cm]?[jt]s$/.test(path) ? dirname(path) : path));
}

/** `rootFolders` are those of all roots: what lies in one is not its parent's. `named` are files that flags name. */
export async function isAffected(
  project: Project,
  changed: readonly string[],
  rootFolders: readonly string[],
  named: readonly string[],
): Promise<boolean> {
  const { folder } = project.context.workdir;
  const nodes = modulesUnder(project.root).filter(({ isDownloaded }) => !isDownloaded);
  const folders = [...new Set(nodes.map(({ module }) => resolve(folder, module.directory)))];
  const isOwn = (path: string): boolean =>
    folders.some(
      (own) =>
        isWithin(path, own) &&
        !rootFolders.some((other) => other !== own && isWithin(other, own) && isWithin(path, other)),
    );
  // Git names a submodule or a link, and not what lies in it.
  if (changed.some((path) => isOwn(path) || folders.some((own) => isWithin(own, path)))) return true;
  const links = folders.flatMap((own) =>
    readdirSync(own, { withFileTypes: true }).flatMap((entry) => (entry.isSymbolicLink() ? join(own, entry.name) : [])),
  );
  // A root that does not load is for the plan to refuse.
  const read = await pathsReadBy(project).catch(() => undefined);
  if (!read) return true;
  const places = [...links, ...named, ...nodes.flatMap(codeOf), ...read.paths].map((path) => resolve(folder, path));
  const all = [...new Set(places.flatMap((path) => [path, ifPossible(() => realpathSync.native(path)) ?? path]))];
  const isNoRoots = (path: string): boolean =>
    !rootFolders.some((each) => dirname(path) === each && /\.(tf|tofu)$/.test(path));
  return changed.some(
    (path) =>
      (!read.isComplete && isNoRoots(path)) || all.some((place) => isWithin(path, place) || isWithin(place, path)),
  );
}
