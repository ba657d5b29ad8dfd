// What the commands that edit the state by hand have in common.
import { fail, warning } from '../language/syntax/diagnostics';
import { didYouMean } from '../language/syntax/suggest';
import { parseAddress } from '../state/address';
import { copyContents, type Contents } from '../state/state';
import type { Invocation } from './command';
import { openProject } from './project';
import { withLockedState } from './state-access';

/** `edit` changes a copy, and gives a line for each change. They are printed once it is stored, unless on a dry run. */
export async function editState(
  invocation: Invocation,
  operation: string,
  edit: (contents: Contents) => string[],
): Promise<number> {
  const { terminal, flags } = invocation;
  await withLockedState(openProject(invocation), operation, async (store) => {
    const contents = copyContents(store.contents);
    const lines = edit(contents);
    if (lines.length > 0 && !flags.dryRun) await store.replace(contents);
    terminal.say([...new Set(lines)].map((line) => `${line}\n`).join(''));
  });
  return 0;
}

export function refuseMissing(text: string, { objects }: Contents): never {
  const advice = didYouMean(text, objects.keys()) || ' tsiac state list shows what it holds.';
  fail('No such instance', `The state holds nothing at ${text}.${advice}`);
}

export function setTainted(invocation: Invocation, isTainted: boolean): Promise<number> {
  const { terminal, flags, operands } = invocation;
  const address = parseAddress(operands[0]!);
  if (address?.mode !== 'managed')
    fail('Invalid address', `"${operands[0]}" is not the address of a managed resource instance.`);
  const { text } = address;
  return editState(invocation, isTainted ? 'taint' : 'untaint', (contents) => {
    const object = contents.objects.get(text);
    if (!object && !flags.allowMissing) refuseMissing(text, contents);
    if (!object) {
      terminal.tell([warning('No such instance', `The state holds nothing at ${text}, so nothing was changed.`)]);
      return [];
    }
    const { status, ...record } = object.record;
    if (!isTainted && !status) fail('Not tainted', `${text} is not tainted, so nothing was changed.`);
    contents.objects.set(text, { ...object, record: isTainted ? { status: 'tainted', ...record } : record });
    return [isTainted ? `${text} is tainted: the next apply replaces it.` : `${text} is no longer tainted.`];
  });
}
