// -refresh=affected: plans against the state, and then reads what changes and what that uses.
import type { Diagnostic } from '../../language/syntax/diagnostics';
import { cached } from '../../maps';
import { runsOut } from '../../providers/plugin/known';
import { Digests, type LastApply, type Verdict } from '../../state/last-apply';
import { objectKey, type StoredObject } from '../../state/state';
import { dependenciesOf } from '../graph/declarations';
import { reachable } from '../schedule';
import { compareSettings } from '../walk/fingerprint';
import { providerFor } from '../walk/provider-instances';
import type { Site } from '../walk/sites';
import type { ProviderInstance, Walk } from '../walk/walk';
import type { Ledger } from './ledger';
import { isPending } from './plan';
import { usedBy } from './uses';

/** Which objects are read. It grows only while nothing is being decided. */
export class Reach {
  /** Each instance that has been planned, by address. */
  readonly sites = new Map<string, Site>();
  /** The objects that were taken from the state, though they might have changed outside. */
  readonly unread = new Set<string>();
  private readonly wanted = new Set<string>();
  /** A provider must not be configured from a stored token. */
  private readonly behindProviders: ReadonlySet<string>;
  /** The digests of the addresses that a failed apply may have left otherwise than the state says. */
  private readonly doubted: ReadonlySet<string>;
  private readonly digests: Digests;
  private readonly settings = new Map<ProviderInstance, Verdict>();

  constructor(
    private readonly walk: Walk,
    last: LastApply | undefined,
    private readonly movedFrom: ReadonlyMap<string, StoredObject>,
  ) {
    const { graph } = walk;
    const providers = [...graph.declarations.values()].flatMap(({ kind, id }) => (kind === 'provider' ? id : []));
    this.behindProviders = reachable(providers, (id) => dependenciesOf(graph, id));
    this.doubted = new Set([...(last?.unfinished ?? []), ...(last?.unchecked ?? [])]);
    this.digests = new Digests(last?.salt ?? '', last?.digests);
  }

  /** Tells whether to read the object, and otherwise counts it. One that no block asks for is about to be deleted. */
  reads(stored: Pick<StoredObject, 'address' | 'deposed'>): boolean {
    const key = objectKey(stored);
    const site = this.sites.get(key);
    const isRead =
      !site ||
      this.wanted.has(key) ||
      this.behindProviders.has(site.declaration.id) ||
      runsOut(stored.address.type) ||
      (this.doubted.size > 0 && this.doubted.has(this.digests.keyOf(objectKey(this.movedFrom.get(key) ?? stored)))) ||
      cached(this.settings, providerFor(this.walk, site), (each) => compareSettings(this.walk, each, this.digests)) !==
        'same';
    if (!isRead) this.unread.add(key);
    return isRead;
  }

  /** The instances that have failed. For a failure of anything else, those of all blocks behind it. */
  private failing(found: ReadonlyMap<string, readonly Diagnostic[]>): string[] {
    const [addresses, ids] = [[] as string[], [] as string[]];
    for (const [id, diagnostics] of found) {
      for (const { address = '' } of diagnostics.filter(({ severity }) => severity === 'error')) {
        if (this.sites.has(address)) addresses.push(address);
        else ids.push(id);
      }
    }
    const behind = reachable(ids, (id) => dependenciesOf(this.walk.graph, id));
    return addresses.concat([...this.unread].filter((each) => behind.has(this.sites.get(each)!.declaration.id)));
  }

  /** Takes in what changes or fails, and all that it uses. Gives those of them that have not been read. */
  widen(ledger: Ledger, found: ReadonlyMap<string, readonly Diagnostic[]>): Site[] {
    const changing = ledger.decisions.flatMap(({ change, news }) =>
      change?.after && (isPending(change) || news?.some(({ isChange }) => isChange)) ? change.address.text : [],
    );
    // Uses are followed anew each time, since what was read may give another key.
    const followed = new Set<string>();
    const further = (address: string): string[] => {
      const site = this.sites.get(address);
      this.wanted.add(address);
      return (site ? usedBy(site) : []).flatMap((referred) => {
        const place = `${referred.id} ${referred.address ?? referred.block}`;
        const isNew = !followed.has(place) && followed.add(place);
        return isNew ? ledger.changesAt(referred).map((change) => change.address.text) : [];
      });
    };
    return [...reachable(changing.concat(this.failing(found)), further)]
      .filter((address) => this.unread.delete(address))
      .map((each) => this.sites.get(each)!);
  }
}
