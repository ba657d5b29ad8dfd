// A suite's progress as Terraform's machine-readable events. Unlike Terraform's, they hold no secret.
import { HIDDEN } from '../../engine/secrets/net';
import type { Secrets } from '../../engine/secrets/secrets';
import type { Diagnostic } from '../../language/syntax/diagnostics';
import {
  deepMarks,
  entriesOf,
  INFERRED,
  isMapping,
  mark,
  NULL,
  objectValue,
  tupleValue,
  type Value,
} from '../../language/values/value';
import { planJson } from '../../render/json/plan';
import { stateJson } from '../../render/json/state';
import { diagnosticMessage, type Message } from '../../render/json/stream';
import type { Document } from '../../render/json/values';
import { counted, type Look } from '../../render/look';
import { countOf, type Reporter, type Shown } from '../results';
import { PROGRESS, remainsText, statusText, summaryText } from './text';

/** A secret becomes null, and is still flagged as one. */
function emptied<V extends Value | undefined>(value: V): V | Value {
  if (!value || !deepMarks(value)) return value;
  if (value.marks) return mark(NULL, INFERRED);
  const parts = Array.from(entriesOf(value), ([key, part]) => [String(key), emptied(part)] as const);
  return isMapping(value) ? objectValue(parts) : tupleValue(parts.map(([, part]) => part));
}

const bothEmptied = <T extends { before?: Value | undefined; after?: Value | undefined }>(item: T): T => ({
  ...item,
  before: emptied(item.before),
  after: emptied(item.after),
});

/** Masks the secret instance keys, and leaves out what has no marks to go by: identities, import IDs and causes. */
function masked(document: Document, secrets: Secrets, isValue = false): Document {
  if (typeof document === 'string') return secrets.keys.has(document) ? HIDDEN : secrets.maskKeys(document);
  if (Array.isArray(document)) return document.map((item: Document) => masked(item, secrets, isValue));
  if (!document || Object.getPrototypeOf(document) !== Object.prototype) return document;
  const entries = Object.entries(document).filter(([key]) => isValue || !/identity|^importing$|^tsiac$/.test(key));
  const holdsValues = (key: string): boolean =>
    isValue || /^(values|outputs|output_changes|before|after)|sensitive/.test(key);
  return Object.fromEntries(entries.map(([key, part]) => [key, masked(part, secrets, holdsValues(key))]));
}

function shownMessage(shown: Shown, { secrets }: Look): Message {
  if ('plan' in shown) {
    const { plan, typeOf } = shown;
    const [changes, outputs, drift] = [
      plan.changes.map(bothEmptied),
      plan.outputs.map(bothEmptied),
      plan.drift.map(bothEmptied),
    ];
    const whole = planJson({ ...plan, changes, outputs, drift }, typeOf, undefined, undefined) as Record<
      string,
      Document
    >;
    const { format_version, output_changes, resource_changes, resource_drift, relevant_attributes } = whole;
    const parts = {
      plan_format_version: format_version,
      output_changes,
      resource_changes,
      resource_drift,
      relevant_attributes,
    };
    return { type: 'test_plan', text: '-verbose flag enabled, printing plan', test_plan: masked(parts, secrets) };
  }
  const objects = shown.objects.map((object) => ({ ...object, value: emptied(object.value) }));
  const outputs = new Map(Array.from(shown.outputs, ([name, value]) => [name, emptied(value)]));
  const { format_version, values } = stateJson(objects, outputs) as {
    format_version: string;
    values?: Record<string, Document>;
  };
  const test_state = masked({ state_format_version: format_version, ...values }, secrets);
  return { type: 'test_state', text: '-verbose flag enabled, printing state', test_state };
}

export function jsonReporter(look: Look, send: (message: Message) => void): Reporter {
  const about = (file: string, run?: string): Record<string, Document> => ({ '@testfile': file, '@testrun': run });
  const tell = (diagnostics: readonly Diagnostic[], file: string, run?: string): void =>
    diagnostics.forEach((each) => send({ ...diagnosticMessage(each, look), ...about(file, run) }));
  const sendFile = (path: string, words: string, standing: Record<string, Document>): void =>
    send({ type: 'test_file', text: `${path}... ${words}`, ...about(path), test_file: { path, ...standing } });
  const sendRun = (path: string, run: string, words: string, standing: Record<string, Document>): void =>
    send({
      type: 'test_run',
      text: `  "${run}"... ${words}`,
      ...about(path, run),
      test_run: { path, run, ...standing },
    });
  return {
    found(files) {
      const text = `Found ${counted(files.size, 'file')} and ${counted([...files.values()].flat().length, 'run block')}`;
      send({ type: 'test_abstract', text, test_abstract: Object.fromEntries(files) });
    },
    file: (path, progress) => sendFile(path, PROGRESS[progress], { progress }),
    runStarted: (path, run) => sendRun(path, run, PROGRESS.starting, { progress: 'starting', elapsed: 0 }),
    runEnded(path, { name: run, status, shown, diagnostics }) {
      sendRun(path, run, statusText(status, look), { progress: 'complete', status });
      if (shown) send({ ...shownMessage(shown, look), ...about(path, run) });
      tell(diagnostics, path, run);
    },
    remains(path, remains) {
      const failed_resources = remains.objects.map(({ instance, deposed }) => ({
        instance: look.secrets.maskKeys(instance),
        deposed_key: deposed,
      }));
      const text = remainsText(path, remains).trim();
      send({
        type: 'test_cleanup',
        level: 'error',
        text,
        ...about(path, remains.run),
        test_cleanup: { failed_resources },
      });
    },
    fileEnded({ name: path, status, diagnostics }) {
      tell(diagnostics, path);
      sendFile(path, statusText(status, look), { progress: 'complete', status });
    },
    ended(result) {
      const runs = result.files.flatMap((file) => file.runs);
      const [passed, failed, errored, skipped] = (['pass', 'fail', 'error', 'skip'] as const).map((status) =>
        countOf(runs, status),
      );
      send({
        type: 'test_summary',
        text: summaryText(result, look),
        test_summary: { status: result.status, passed, failed, errored, skipped },
      });
    },
  };
}
