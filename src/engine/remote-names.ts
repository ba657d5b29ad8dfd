import { cached } from '../maps';
import { limiter, type Limiter } from './schedule';

/** A name holds within one provider configuration: two accounts may each have a role called "app". */
export function qualified<Name extends string | undefined>(provider: string, name: Name): Name {
  return (name && `${provider} ${name}`) as Name;
}

/** Keeps a delete from undoing the create of the same remote object under another address. */
export class RemoteNames {
  private readonly wanted = new Set<string>();
  private readonly turns = new Map<string, Limiter>();

  /** Notes that an instance which stays in the state stands for this object. */
  want(name: string | undefined): void {
    if (name !== undefined) this.wanted.add(name);
  }

  isWanted(name: string | undefined): boolean {
    return name !== undefined && this.wanted.has(name);
  }

  /** Runs work on one object one piece at a time. */
  inTurn<T>(name: string | undefined, work: () => Promise<T>): Promise<T> {
    if (name === undefined) return work();
    return cached(this.turns, name, () => limiter(1))(work);
  }
}
