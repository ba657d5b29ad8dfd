import type { Tally } from '../engine/apply/applying';
import type { Activity, Event } from '../engine/events';
import type { PlanMode } from '../engine/plan/plan';
import type { Value } from '../language/values/value';
import { parseAddress, type Address } from '../state/address';
import { counted, harmless, type Look } from './look';

const WORDS: Readonly<Record<Activity['action'], readonly [doing: string, done?: string]>> = {
  refresh: ['Refreshing state'],
  import: ['Importing', 'Import complete'],
  read: ['Reading', 'Read complete'],
  create: ['Creating', 'Creation complete'],
  update: ['Modifying', 'Modifications complete'],
  delete: ['Destroying', 'Destruction complete'],
  forget: ['Forgetting', 'Forgotten'],
};

const HEARTBEAT_MS = 10_000;

export function durationText(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${seconds % 60}s`;
}

export const doing = ({ action }: Activity): string => WORDS[action][0];

export const isReading = ({ action }: Activity): boolean => action === 'refresh' || action === 'read';

export const addressOfSubject = (subject: string): Address =>
  parseAddress(subject.replace(/ \(deposed object \w+\)$/, ''))!;

interface Step {
  /** `lingering` is the heartbeat of what takes long. */
  readonly kind: 'started' | 'lingering' | 'finished' | 'failed' | 'skipped';
  readonly activity: Activity;
  readonly id: Value | undefined;
  readonly elapsedMs: number;
}

export type TimedEvent = Step | Extract<Event, { kind: 'provisioner' }>;

/** Adds to the engine's events how long each activity has run, and a heartbeat. */
export function timed(show: (event: TimedEvent) => void): (event: Event) => void {
  const running = new Map<Activity, number>();
  const step = (kind: Step['kind'], activity: Activity, id?: Value): Step => ({
    kind,
    activity,
    id,
    elapsedMs: Date.now() - (running.get(activity) ?? Date.now()),
  });
  setInterval(() => {
    for (const [activity, since] of running)
      if (Date.now() - since >= HEARTBEAT_MS / 2) show(step('lingering', activity));
  }, HEARTBEAT_MS).unref();
  return (event) => {
    if (event.kind === 'provisioner') return show(event);
    if (event.kind === 'queued') return;
    show(step(event.kind, event.activity, 'id' in event ? event.id : undefined));
    if (event.kind === 'started') running.set(event.activity, Date.now());
    else running.delete(event.activity);
  };
}

export function shownId({ id }: Step): string | undefined {
  return id?.kind === 'string' && !id.marks ? harmless(id.value) : undefined;
}

/** Nothing for an event that needs no line: a failure has its diagnostic. */
export function eventText(event: TimedEvent, look: Look): string | undefined {
  const line = (subject: string, text: string): string => `${look.paint('bold', `${subject}:`)} ${text}`;
  if (event.kind === 'provisioner') return line(`${event.subject} (${event.type})`, harmless(event.line));
  const { kind, activity, elapsedMs } = event;
  const id = shownId(event);
  const suffix = id === undefined ? '' : ` [id=${id}]`;
  const [elapsed, [, done]] = [durationText(elapsedMs), WORDS[activity.action]];
  if (kind === 'started') return line(activity.subject, `${doing(activity)}...${suffix}`);
  if (kind === 'lingering')
    return line(activity.subject, `Still ${doing(activity).toLowerCase()}... [${elapsed} elapsed]`);
  if (kind === 'skipped') return line(activity.subject, 'No update needed: its values turned out unchanged');
  return kind === 'finished' && done ? line(activity.subject, `${done} after ${elapsed}${suffix}`) : undefined;
}

export function tallyLine(mode: PlanMode, { imported, added, changed, destroyed, forgotten, skipped }: Tally): string {
  if (mode === 'destroy') return `Destroy complete! Resources: ${destroyed} destroyed.`;
  const parts = [
    ...(imported > 0 ? [`${imported} imported`] : []),
    `${added} added, ${changed} changed, ${destroyed} destroyed`,
    ...(forgotten > 0 ? [`${forgotten} forgotten`] : []),
  ];
  const note = skipped > 0 ? ` ${counted(skipped, 'planned update')} turned out unchanged, and made no call.` : '';
  return `Apply complete! Resources: ${parts.join(', ')}.${note}`;
}
