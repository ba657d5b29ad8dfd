// plan -generate-config-out: writes resource blocks for the import blocks that lack one.
import { lstatSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { isConfigurationFile } from '../config/module';
import { describeImports, undeclaredImports } from '../engine/import-undeclared';
import { fail, hasErrors, sourceFile, warning } from '../language/syntax/diagnostics';
import { onDisk } from '../language/syntax/source';
import { renderGeneratedConfig, resourceBlock } from '../render/generated-config';
import { counted } from '../render/look';
import type { Invocation } from './command';
import { refuseTogether } from './exclusive-flags';
import { loadEnvironment, openProject, resolveVariables } from './project';
import { withLockedState } from './state-access';

function checkRequest({ flags, workdir }: Invocation, path: string): void {
  if (flags.destroy || flags.refreshOnly) refuseTogether('-generate-config-out', '-destroy or -refresh-only');
  if (!path || path.endsWith('.json')) fail('Invalid -generate-config-out', 'Name a new .tf file.');
  if (lstatSync(workdir.path(path), { throwIfNoEntry: false }))
    fail('The file exists already', `${path} is never overwritten. Give -generate-config-out a new name.`);
}

/** Gives the invocation for the plan that follows, which takes in the new file wherever it is. */
export async function generateConfig(invocation: Invocation, path: string): Promise<Invocation> {
  const { terminal, flags, workdir } = invocation;
  checkRequest(invocation, path);
  const wanted = undeclaredImports(openProject(invocation).root.module);
  if (wanted.length === 0) {
    terminal.note(`No import block lacks a resource block, so ${path} is not written.\n`);
    return invocation;
  }
  const blocks = new Map(wanted.map(({ address, block }) => [address.text, resourceBlock(address, block.provider)]));
  const empty = sourceFile('', [...blocks.values()].join(''));
  const project = openProject({ ...invocation, extraFile: empty });
  const { inputs, diagnostics } = project;
  const environment = await loadEnvironment(project, true);
  // The empty blocks lack their required arguments, which is no fault of the user's.
  const faults = (): typeof diagnostics =>
    diagnostics.filter(({ range, summary }) => range?.file !== empty || !/^Missing (argument|block)$/.test(summary));
  const given = new Set(inputs.keys());
  const variables = await resolveVariables(project, !hasErrors(faults()));
  terminal.check(faults());
  const resources = await withLockedState(project, 'plan', (store) =>
    describeImports(environment, store, variables, wanted),
  );
  const text = renderGeneratedConfig(resources, terminal.look.secrets);
  onDisk(workdir, path, 'written', (file) => writeFileSync(file, text, { flag: 'wx' }));
  terminal.note(`Wrote ${counted(resources.length, 'resource block')} to ${path}.\n`);

  const name = relative(workdir.folder, workdir.path(path));
  const isLoaded = isConfigurationFile(name) && !/[/\\]/.test(name);
  if (!isLoaded) {
    const detail = `Only this plan reads ${path}. Move its blocks into a .tf file of this folder before you apply.`;
    terminal.tell([warning('The generated file is outside the configuration', detail)]);
  }
  const answers = [...inputs].flatMap(([variable, input]) =>
    !given.has(variable) && 'text' in input ? ({ kind: 'var', text: `${variable}=${input.text}` } as const) : [],
  );
  return {
    ...invocation,
    flags: { ...flags, inputs: [...(flags.inputs ?? []), ...answers] },
    extraFile: isLoaded ? undefined : sourceFile(name, text),
  };
}
