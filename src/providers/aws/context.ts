import { MINUTE, SECOND, millisecondsIn } from '../../language/values/time';
import type { Workdir } from '../../workdir';
import type { Occasion } from '../native/provider';
import { ProviderError, type Problem } from '../provider';
import { partitionOf } from './arn';
import { backOff } from './session/back-off';
import { failedWith, unless, type ErrorPatterns } from './session/errors';
import type { Command, Service } from './session/service';
import type { Session } from './session/session';
import { addUserAgent } from './session/user-agent';
import type { TagSettings } from './tags';

/** What the provider hands to the wrappers, for one call of one type. */
export interface Connected {
  readonly session: Session;
  readonly tagSettings: TagSettings;
  readonly occasion: Occasion;
  readonly workdir: Workdir;
}

/** Default durations, such as `10m`, by the names of a `timeouts` block. */
export type Timeouts = Readonly<Partial<Record<Occasion['kind'], string>>>;

export interface CallOptions {
  /** Refusals that pass with time, such as a new role that is not seen yet. */
  readonly retry?: ErrorPatterns;
  /** For how long, in milliseconds. */
  readonly retryFor?: number;
  /** For a create that takes no token: it is not sent again after a lost answer. */
  readonly once?: boolean;
}

interface WaitOptions {
  /** Milliseconds. By default, the operation's timeout. */
  readonly limit?: number;
  /** How many answers running must agree, where reads lag. */
  readonly times?: number;
}

/** About as long as a change takes to reach all of AWS. */
const PROPAGATION = 2 * MINUTE;

type Page = Partial<Record<'NextMarker' | 'Marker' | 'NextToken' | 'nextToken', string | undefined>>;

/** One service, in the region of one resource, for the length of one operation. */
export class Aws {
  readonly region: string;
  /** Milliseconds that the operation may wait: from the `timeouts` block, or the type's default. */
  readonly timeout: number;

  constructor(
    private readonly connected: Connected,
    private readonly service: Service,
    timeouts: Timeouts = {},
    region = connected.occasion.values.region as string | undefined,
  ) {
    const { kind, values } = connected.occasion;
    this.region = region || connected.session.region;
    const timeout = (values.timeouts as Timeouts | undefined)?.[kind] || timeouts[kind];
    this.timeout = timeout ? millisecondsIn(timeout) : PROPAGATION;
  }

  get workdir(): Workdir {
    return this.connected.workdir;
  }

  get partition(): string {
    return partitionOf(this.region).name;
  }

  identity(): ReturnType<Session['identity']> {
    return this.connected.session.identity();
  }

  warn(problem: Problem): void {
    this.connected.occasion.warn(problem);
  }

  send<Output>(command: Command<Output>, { retry, retryFor, once }: CallOptions = {}): Promise<Output> {
    const { session, occasion } = this.connected;
    if (occasion.meta) addUserAgent(command, occasion.meta);
    const options = { region: this.region, signal: occasion.signal, once };
    return this.retry(
      { ...this.service.retry, ...retry },
      () => session.send(this.service, command, options),
      retryFor,
    );
  }

  /** Like `send`, but "not found" gives nothing. */
  find<Output>(command: Command<Output>): Promise<Output | undefined> {
    return unless(this.service.notFound, this.send(command));
  }

  /** The items that every page has under this key. */
  async list<Output, Key extends keyof Output>(first: Command<Output>, key: Key): Promise<NonNullable<Output[Key]>> {
    const Listing = first.constructor as new (input: object) => Command<Output>;
    const items: unknown[] = [];
    for (let command = first; ;) {
      const page = await this.send(command);
      items.push(...((page[key] ?? []) as unknown[]));
      const { NextMarker, Marker, NextToken, nextToken } = page as Page;
      const next = { Marker: NextMarker ?? Marker, NextToken, nextToken };
      if (!Object.values(next).some(Boolean)) return items as NonNullable<Output[Key]>;
      command = new Listing({ ...first.input, ...next });
    }
  }

  /** Repeats the work while it fails in one of these ways, and gives its last error when the time is up. */
  async retry<T>(patterns: ErrorPatterns, work: () => Promise<T>, limit = PROPAGATION): Promise<T> {
    const deadline = Date.now() + limit;
    for (let attempt = 0; ; attempt++) {
      try {
        return await work();
      } catch (error) {
        if (!failedWith(error, patterns) || Date.now() >= deadline) throw error;
        await this.pause(attempt, deadline);
      }
    }
  }

  /** Asks until the probe gives something. "Not found" is taken for lag. `what` completes "waiting for". */
  async waitUntil<T>(
    what: string | (() => string),
    probe: () => Promise<T | false | undefined>,
    { limit = this.timeout, times = 1 }: WaitOptions = {},
  ): Promise<T> {
    const deadline = Date.now() + limit;
    for (let attempt = 0, running = 0; ;) {
      const answer = await unless(this.service.notFound, probe());
      running = answer ? running + 1 : 0;
      if (answer && running >= times) return answer;
      if (!answer && Date.now() >= deadline) {
        const awaited = typeof what === 'string' ? what : what();
        throw new ProviderError('Timed out', `Gave up waiting for ${awaited} after ${Math.round(limit / SECOND)} s.`);
      }
      await this.pause(answer ? 0 : attempt++, deadline);
    }
  }

  private pause(attempt: number, deadline: number): Promise<void> {
    return backOff(attempt, Math.max(0, Math.min(5 * SECOND, deadline - Date.now())), this.connected.occasion.signal);
  }
}
