import { diagnose, distinctDiagnostics } from '../../engine/failures';
import { hasErrors, type Diagnostic } from '../../language/syntax/diagnostics';
import { validationJson } from '../../render/json/diagnostics';
import type { Invocation, Run } from '../command';
import { loadEnvironment, openProject, validateProject } from '../project';

async function faultsOf(invocation: Invocation): Promise<readonly Diagnostic[]> {
  const project = openProject(invocation);
  const environment = await loadEnvironment(project);
  await validateProject(project, environment, false);
  const { root, diagnostics } = project;
  const { backend, encryption } = root.module;
  const keep = (thrown: unknown): void => void diagnostics.push(...diagnose(thrown));
  if (backend) await (await import('../../backends/choice')).checkBackend(backend, diagnostics).catch(keep);
  if (encryption)
    await (await import('../../backends/encryption')).checkEncryption(encryption, diagnostics).catch(keep);
  return diagnostics;
}

export const run: Run = async (invocation) => {
  const { terminal, flags } = invocation;
  if (flags.json) {
    const diagnostics = distinctDiagnostics(await faultsOf(invocation).catch(diagnose));
    terminal.giveJson(validationJson(diagnostics, terminal.look), 2);
    return hasErrors(diagnostics) ? 1 : 0;
  }
  terminal.check(await faultsOf(invocation));
  terminal.say(`${terminal.look.paint('green', 'Success!')} The configuration is valid.\n`);
  return 0;
};
