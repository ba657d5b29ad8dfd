import { fail } from '../../language/syntax/diagnostics';
import { digestOf } from '../../providers/rules/contents';
import { blockOf } from '../graph/declarations';
import type { Plan } from '../plan/plan';
import type { Environment } from '../walk/walk';

/** A saved plan must not deploy contents that it never saw. A file that is missing may still be made by the apply. */
export async function refuseChangedFiles({ graph, host }: Environment, { changes }: Plan): Promise<void> {
  for (const { address, digests = {} } of changes) {
    for (const [path, planned] of Object.entries(digests)) {
      if (((await digestOf(host.workdir.path(path))) ?? planned) === planned) continue;
      const detail = `A file that ${address.text} takes its contents from has changed since the plan was made. Put it back, or plan again.`;
      fail('The plan is out of date', detail, blockOf(graph, address)?.range);
    }
  }
}
