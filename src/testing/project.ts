// The configuration of one run: the module under test or a helper, with the test file's providers and variables.
import { earlyScope } from '../config/early-scope';
import { isLocalSource, localPath, withoutLinks } from '../config/local-path';
import { formatProviderName, type Module, modulesUnder } from '../config/model';
import { readModule, readModuleFiles } from '../config/module';
import { type Locate, rootNode } from '../config/tree';
import { sourceOf } from '../engine/graph/provider-sources';
import { providersNeededBy } from '../engine/graph/requirements';
import { locateInstalled } from '../install/modules/installed';
import { type Diagnostic, fail } from '../language/syntax/diagnostics';
import { mocked } from '../providers/mock';
import type { Provider } from '../providers/provider';
import { loadModules, type Project } from '../roots/project';
import type { Run, TestFile } from './file';
import type { Stage } from './overrides';
import type { Setting } from './setting';

/** Terraform's name for a run's helper in the record of installed modules. */
export const helperKey = ({ source }: TestFile, { name }: Run): string =>
  `test.${source.name.replace(/\.(tf|tofu)test\.\w+$/, '').replaceAll('/', '.')}.${name}`;

async function readHelper({ main, file, run }: Setting, locate: Locate, diagnostics: Diagnostic[]): Promise<Module> {
  const [{ workdir }, helper] = [main.context, run.module!];
  const { source, version, range } = helper;
  const isLocal = isLocalSource(source);
  if (isLocal && version) fail('Invalid module version', 'Only a module from a registry has a version.', range);
  const folder = isLocal
    ? withoutLinks(workdir, localPath('.', source)!)
    : (await locate({ ...helper, key: helperKey(file, run), name: `the module of run "${run.name}"` })).directory;
  if (!workdir.isFolder(folder))
    fail(
      'Module not found',
      `There is no folder ${folder}. A source in a test file starts from the root module.`,
      range,
    );
  return readModule(folder, readModuleFiles(workdir, folder, diagnostics), diagnostics);
}

/** Loads all its modules. Without a stage, a mock's real provider stays in place. */
export async function projectOf(setting: Setting, stage?: Stage, download?: Locate): Promise<Project> {
  const { main, file, run, values } = setting;
  const { workdir, workspace } = main.root;
  const diagnostics: Diagnostic[] = [];
  const locate: Locate = download ?? ((module) => locateInstalled(workdir, module));
  const written = run.module ? await readHelper(setting, locate, diagnostics) : main.root.module;
  values.meet(written);
  const [providers, requiredProviders] = [new Map(written.providers), new Map(written.requiredProviders)];
  // The test file counts among its files, since an assertion may call a provider's function.
  const module = { ...written, providers, requiredProviders, files: [...written.files, file.source] };
  const root = { ...rootNode(workdir, workspace, module), isDownloaded: !isLocalSource(run.module?.source ?? './') };
  const scopeOf: Project['scopeOf'] = (node) => earlyScope(node, (variable) => values.forModule(variable, run));
  const project = { ...main, root, diagnostics, scopeOf };
  const prefix = run.module ? `${helperKey(file, run)}.` : '';
  await loadModules(project, (child) =>
    locate({ ...child, key: prefix + child.key, name: run.module && `a module of run "${run.name}"` }),
  );

  const nodes = modulesUnder(root);
  const needed = new Set(nodes.flatMap((node) => [...providersNeededBy(node).keys()]));
  for (const { name } of run.providers) {
    // If only a module below names its source, or only the one under test, a mock must still take hold.
    const requirement = [...nodes, main.root].map((node) => node.module.requiredProviders.get(name)).find(Boolean);
    if (requirement && !needed.has(sourceOf(root, name))) requiredProviders.set(name, requirement);
  }
  for (const { mock, ...block } of run.providers) {
    // A block that this module has no use for may well refer to a run that is still to come.
    if (!needed.has(sourceOf(root, block.name)) && (!mock || block.repetition)) continue;
    const stand = mock && stage && { mock: (real: Provider) => mocked(real, stage.script(mock)) };
    // The module may have another name for the same provider.
    for (const [key, { name, alias }] of written.providers)
      if (alias === block.alias && sourceOf(root, name) === sourceOf(root, block.name) && name !== block.name)
        providers.delete(key);
    providers.set(formatProviderName(block), { ...block, inTest: { scope: values.scope, ...stand } });
  }
  return project;
}
