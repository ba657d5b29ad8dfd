// The file that `filename` names. A note beside the object holds the digest of what was last uploaded from it.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { Draft } from '../../native/draft';
import type { Field } from '../../native/fields';
import type { Notes } from '../../native/resource';
import { ProviderError } from '../../provider';
import type { Aws } from '../context';

const NAMING_CODE = ['source_code_hash', 'code_sha256'] as const;

type PackageDraft = Pick<
  Draft<Record<'filename' | (typeof NAMING_CODE)[number], Field<string, 'maybe'>>>,
  'prior' | 'planned' | 'configValue' | 'isIgnored' | 'shown'
>;

export function readPackage(filename: string, { workdir }: Aws): Promise<Buffer> {
  return readFile(workdir.path(filename)).catch((error: NodeJS.ErrnoException) => {
    const detail = `The file ${filename} could not be read (${error.code}). Build it first, or correct the path.`;
    throw new ProviderError('Cannot read the deployment package', detail, ['filename']);
  });
}

/** In the form of Lambda's `CodeSha256`. Nothing if the file cannot be read, as before it has been built. */
export async function digestOf(filename: string, { workdir }: Aws): Promise<string | undefined> {
  const hash = createHash('sha256');
  try {
    for await (const chunk of createReadStream(workdir.path(filename))) hash.update(chunk as Buffer);
  } catch {
    return undefined;
  }
  return hash.digest('base64');
}

export function noteUpload({ memo }: Notes, contents: Uint8Array | undefined): void {
  if (contents) memo.package = createHash('sha256').update(contents).digest('base64');
  else delete memo.package;
}

/**
 * Whether the file has changed since it was uploaded, where no hash in the configuration decides that. It is not
 * compared with the code that runs, which a pipeline may have put there.
 */
export async function hasNewPackage(draft: PackageDraft, aws: Aws, { memo }: Notes): Promise<boolean> {
  const { prior, planned, shown } = draft;
  const isDecided = NAMING_CODE.some((name) => draft.configValue(name).kind !== 'null' || draft.isIgnored(name));
  if (!prior || !planned.filename || isDecided || draft.isIgnored('filename')) return false;
  // A package that is rebuilt during an apply waits for the next plan.
  if (shown?.code_sha256 !== undefined) return false;
  const digest = await digestOf(planned.filename, aws);
  if (digest === undefined) return shown !== undefined;
  if (digest === memo.package) return false;
  const isRunning = digest === prior.code_sha256;
  if (memo.package !== undefined && !isRunning) return true;
  memo.package = digest;
  if (isRunning || planned.filename !== prior.filename) return false;
  const detail =
    'The file is not the code that Lambda has, and the state does not tell which is newer, so no change is planned. ' +
    'After an apply, a change of the file is deployed. To deploy it as it is, set source_code_hash.';
  aws.warn({ summary: 'Cannot tell whether the package changed', detail, path: ['filename'] });
  return false;
}
