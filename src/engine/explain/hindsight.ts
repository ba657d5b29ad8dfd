// Compares the configuration with the record of the last apply. Each answer is worked out once, and only if asked for.
import type { ModuleNode } from '../../config/model';
import { readKey } from '../../language/evaluate/calls';
import { placeOf, type Range } from '../../language/syntax/diagnostics';
import { calleeOf } from '../../language/syntax/static';
import type { ExpressionOf } from '../../language/syntax/tree';
import type { Value } from '../../language/values/value';
import { cached } from '../../maps';
import { Digests, type LastApply, type Verdict } from '../../state/last-apply';
import type { Revision } from '../plan/plan';
import type { Secrets } from '../secrets/secrets';
import type { Walk } from '../walk/walk';
import { editsOfReading, readingOf } from './files';
import { editedIn, type Written, writtenIn } from './pieces';
import type { Recalled } from './variables';

export type Edited = ReadonlyMap<Range, Range>;

export class Hindsight implements Recalled {
  readonly digests: Digests;
  readonly secrets: Secrets;
  readonly verdicts = new Map<string, Verdict>();
  private readonly pieces = new Map<string, Edited>();
  private readonly readings = new Map<string, Revision[]>();
  private readonly lists = new Map<string, Set<string>>();

  constructor(
    private readonly walk: Walk,
    readonly last: LastApply | undefined,
  ) {
    this.digests = new Digests(last?.salt ?? '', last?.digests);
    this.secrets = walk.secrets;
  }

  isListed(list: 'unfinished' | 'lost' | 'unchecked', key: string): boolean {
    const keys = this.last?.[list];
    return keys !== undefined && cached(this.lists, list, () => new Set(keys)).has(this.digests.keyOf(key));
  }

  edited(id: string, written = (): Written | undefined => writtenIn(this.walk.graph.declarations.get(id)!)): Edited {
    return cached(this.pieces, id, () => {
      const piece = this.digests.isEmpty ? undefined : written()?.piece;
      return piece ? editedIn(this.digests, piece) : new Map();
    });
  }

  version(name: string, after: string | undefined): Revision | undefined {
    const before = this.last?.versions?.[name];
    return before && after && before !== after ? { kind: 'version', name, before, after } : undefined;
  }

  /** The nearest module around the node that has another version. */
  upgradeAround(node: ModuleNode | undefined): Revision | undefined {
    if (!node?.isDownloaded) return undefined;
    return this.version(node.prefix.slice(0, -1), node.caller!.version) ?? this.upgradeAround(node.caller!.parent);
  }

  /** Nobody edits a downloaded module: its version is what changed. */
  line(range: Range, node: ModuleNode): Revision {
    return this.upgradeAround(node) ?? { kind: 'line', place: placeOf(range) };
  }

  /** Of the files that a call has read in any instance, or of those that these arguments name. */
  files(call: ExpressionOf<'call'>, args: readonly Value[] | undefined): Revision[] {
    const { reads, workdir } = this.walk.moment;
    const [name, looks] = [calleeOf(call), reads!.get(call)];
    if (!looks || this.digests.isEmpty) return [];
    const editsAt = (key: string): Revision[] =>
      cached(this.readings, key, () =>
        editsOfReading(this.digests, readingOf(name, looks.get(key)!, workdir), workdir),
      );
    const key = args && readKey(name, args);
    if (key !== undefined && looks.has(key)) return editsAt(key);
    return cached(this.readings, `\0${placeOf(call.range)} ${call.range.start}`, () =>
      [...looks.keys()].flatMap(editsAt),
    );
  }
}
