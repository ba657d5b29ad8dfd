import { IAMClient } from '@aws-sdk/client-iam';
import { SECOND } from '../../../language/values/time';
import { string, type Field } from '../../native/fields';
import type { Service } from '../session/service';

export const iam: Service = {
  name: 'iam',
  isGlobal: true,
  notFound: { NoSuchEntity: true },
  retry: { ConcurrentModification: true, EntityTemporarilyUnmodifiable: true },
  client: (settings) => new IAMClient(settings),
};

/** For a call that names something made a moment ago. A mistyped name should not take long to report. */
export const NEW_ENTITY = { retry: { NoSuchEntity: true }, retryFor: 30 * SECOND } as const;

/** IAM returns every policy percent-encoded. */
export function decodeDocument(document: string | undefined): string {
  // A text that starts as JSON does was not encoded, and a "%" in it stands for itself.
  return !document || /^\s*\{/.test(document) ? (document ?? '') : decodeURIComponent(document);
}

export const nameFault = (name: string): string | undefined =>
  /^[\w+=,.@-]+$/.test(name) ? undefined : 'must hold only letters, digits and the characters +=,.@_-';

export const path = (): Field<string, 'always'> =>
  string()
    .default('/')
    .check((text) => (/^\/(.*\/)?$/.test(text) ? undefined : 'must begin and end with "/"'));
