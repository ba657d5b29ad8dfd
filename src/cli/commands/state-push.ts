import { text as textOf } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { fail } from '../../language/syntax/diagnostics';
import { readStoredText } from '../../language/syntax/source';
import { loadProject } from '../../roots/project';
import { parseStateFile, slotOf, withLock } from '../../roots/state';
import { parseState, statePrinter } from '../../state/format';
import type { Contents, Identity } from '../../state/state';
import { StateStore } from '../../state/store';
import type { Run } from '../command';

/** Why the file cannot be taken for a later version of the state. */
function objection({ identity, contents }: StateStore, pushed: Identity, pushedContents: Contents): string | undefined {
  if (contents.objects.size + contents.outputs.size === 0 && pushed.lineage !== identity.lineage) return undefined;
  if (pushed.lineage !== identity.lineage) return `has the lineage ${identity.lineage}, and the file has another`;
  if (pushed.serial < identity.serial) return `has serial ${identity.serial}, and the file only ${pushed.serial}`;
  const asStored = (each: Contents): Contents => parseState(statePrinter(each)(identity)).contents;
  const differs = pushed.serial === identity.serial && !isDeepStrictEqual(asStored(contents), asStored(pushedContents));
  return differs ? `has serial ${identity.serial} too, with other contents` : undefined;
}

export const run: Run = async ({ root, terminal, flags, operands }) => {
  const path = operands[0]!;
  const [name, text] =
    path === '-' ? ['Standard input', await textOf(process.stdin)] : [path, readStoredText(root.workdir, path)];
  const { identity, contents } = await parseStateFile(root, name, text);
  const slot = await slotOf(loadProject(root));
  await withLock(root, slot, 'state push', async () => {
    const store = await StateStore.load(slot, flags.force);
    terminal.tell(store.warnings);
    const reason = objection(store, identity, contents);
    if (reason && !flags.force) {
      fail(
        'The push would lose work',
        `${slot.name} ${reason}. Compare it with tsiac state pull. To replace it all the same, add -force.`,
      );
    }
    const kept = (reason || store.text === undefined) && (await store.keepCopy());
    await store.adopt(identity, contents);
    terminal.say(`Stored the state in ${slot.name}.${kept ? ` What was there is in ${kept}.` : ''}\n`);
  });
};
