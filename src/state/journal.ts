// The journal: one JSON entry to a line, appended and never rewritten while an apply runs. See docs/state.md.
import { closeSync, fdatasyncSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { sha256 } from '../digest';
import { ifPossible } from '../if-possible';
import { fail } from '../language/syntax/diagnostics';
import { readStoredText } from '../language/syntax/source';
import { parseJson, printJson, type Json } from '../language/values/json-text';
import { parseAddress } from './address';
import { unseal, type Seal } from './cipher';
import { syncFolder } from './private-file';
import type { Slot } from './slot';
import { objectKey, type Contents, type Edit, type ObjectRecord, type OpenIntent, type StoredObject } from './state';

const VERSION = 1;

export type Entry =
  /** The entries that follow come after the snapshot with this digest. */
  | { readonly version: number; readonly follows: string }
  | { readonly intent: OpenIntent }
  /** `settles` is the token of the intent that these edits answer. */
  | { readonly edits: readonly Edit[]; readonly settles?: string | undefined };

export const editFor = (object: StoredObject, record: ObjectRecord | undefined): Edit => ({
  address: object.address.text,
  deposed: object.deposed,
  provider: object.provider,
  record,
});

export function snapshotMarker(text: string | undefined): Entry & { follows: string } {
  return { version: VERSION, follows: sha256(text ?? '', 'hex') };
}

export const entryLine = (entry: Entry, seal: Seal): string => `${seal(printJson(entry as unknown as Json))}\n`;

/** A kill or a full disk may tear a line, and then nothing that waited for it went ahead. */
const isWhole = (line: string): boolean => typeof ifPossible(() => JSON.parse(line)) === 'object';

/** A whole line that cannot be decrypted is an error: it may be the only record of an object. */
export async function readJournal({ workdir, journalPath: path, cipher }: Slot): Promise<Entry[] | undefined> {
  if (!workdir.exists(path)) return undefined;
  const entries: Entry[] = [];
  for (const line of readStoredText(workdir, path).split('\n').filter(isWhole)) {
    entries.push((await unseal(line, path, cipher, parseJson)).parsed as unknown as Entry);
  }
  if (entries.some((entry) => 'version' in entry && entry.version !== VERSION)) {
    fail('The journal is from a later tsiac', `${path} holds work that this version cannot read. Upgrade tsiac.`);
  }
  return entries;
}

export interface Recovery {
  /** How many entries changed the contents. */
  readonly folded: number;
  /** Set if the snapshot has changed since: what the journal recorded and the snapshot does not hold. */
  readonly unfolded?: Edit[];
}

/** Folds a journal into the contents of the snapshot that it follows. */
export function foldJournal(entries: readonly Entry[], snapshot: string | undefined, contents: Contents): Recovery {
  const { follows } = snapshotMarker(snapshot);
  const start = entries.findLastIndex((entry) => 'follows' in entry && entry.follows === follows);
  const open = start < 0 ? new Map<string, OpenIntent>() : contents.unanswered;
  for (const entry of entries) {
    if ('intent' in entry && entry.intent.action === 'create') open.set(entry.intent.token, entry.intent);
    if ('edits' in entry && entry.settles) open.delete(entry.settles);
  }
  const folded = start < 0 ? new Map<string, StoredObject>() : contents.objects;
  const later = entries.slice(start + 1).flatMap((entry) => ('edits' in entry && entry.edits[0] ? [entry.edits] : []));
  for (const { address, deposed, provider, record } of later.flat()) {
    const place = { address: parseAddress(address)!, deposed };
    if (record) folded.set(objectKey(place), { ...place, provider, record });
    else folded.delete(objectKey(place));
  }
  if (start >= 0) return { folded: later.length };
  const isMissing = ([key, { record }]: [string, StoredObject]): boolean =>
    contents.objects.get(key)?.record.attributes.id !== (record.attributes.id ?? null);
  const missing = [...folded].filter(isMissing).map(([, object]) => editFor(object, object.record));
  const time = entries.findLast((entry) => 'intent' in entry)?.intent.time ?? Date.now();
  const lost = missing
    .filter(({ address, deposed }) => !deposed && parseAddress(address)!.mode === 'managed')
    .map((edit): OpenIntent => ({ ...edit, action: 'create', token: edit.address, time, wasAnswered: true }));
  for (const intent of [...lost, ...open.values()])
    if (!contents.objects.has(intent.address)) contents.unanswered.set(intent.token, intent);
  return { folded: 0, unfolded: [...missing, ...open.values()] };
}

/** Entries that arrive in one turn of the event loop share one write, and one sync. */
export class JournalWriter {
  private readonly descriptor: number;
  // The first line break ends a torn line that an earlier run may have left.
  private pending = '\n';
  private needsSync = false;
  private flushed: Promise<void> | undefined;

  constructor(
    path: string,
    private readonly seal: Seal,
  ) {
    mkdirSync(dirname(path), { recursive: true });
    this.descriptor = openSync(path, 'a', 0o600);
    syncFolder(dirname(path));
  }

  /** Once it resolves, the entry survives a kill; with `sync`, a power cut too. */
  append(entry: Entry, sync: boolean): Promise<void> {
    this.pending += entryLine(entry, this.seal);
    this.needsSync ||= sync;
    return (this.flushed ??= new Promise((resolve) => setImmediate(resolve)).then(() => this.flush()));
  }

  private flush(): void {
    const { pending, needsSync } = this;
    [this.pending, this.needsSync, this.flushed] = ['\n', false, undefined];
    writeFileSync(this.descriptor, pending);
    if (needsSync) fdatasyncSync(this.descriptor);
    this.pending = '';
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.flushed]);
    closeSync(this.descriptor);
  }
}
