import { ProviderError } from '../../provider';

/** Error codes, with or without their `Exception` ending, each with what its message must match. */
export type ErrorPatterns = Readonly<Record<string, RegExp | true>>;

/** A call that failed. `call` is such as `kms:Encrypt`, and `reason` is AWS's own message. */
export class AwsError extends ProviderError {
  constructor(
    readonly call: string,
    readonly code: string,
    readonly reason: string,
    /** An attempt to change something got no clear answer. */
    override readonly mayHaveTakenEffect = false,
    readonly status?: number,
  ) {
    const doubt = '\nThe request may have taken effect all the same, so an object may exist. Look before trying again.';
    super('AWS call failed', `${call} failed with ${code}: ${reason}${mayHaveTakenEffect ? doubt : ''}`);
  }
}

export function refuseCredentials(detail: string): never {
  throw new ProviderError('No AWS credentials', detail);
}

// The SDK's class for an error often adds this ending to the code on the wire.
const bare = (code: string): string => code.replace(/Exception$/, '');

export function failedWith(error: unknown, patterns: ErrorPatterns): error is AwsError {
  if (!(error instanceof AwsError)) return false;
  return Object.entries(patterns).some(
    ([code, message]) => bare(code) === bare(error.code) && (message === true || message.test(error.reason)),
  );
}

/** The result, or nothing if the work fails in one of these ways. */
export async function unless<T>(patterns: ErrorPatterns, work: T | Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (failedWith(error, patterns)) return undefined;
    throw error;
  }
}

/** For a call that the official provider does without, which must not stop anything when it is refused. */
export const DENIED: ErrorPatterns = { AccessDenied: true, AuthorizationError: true };
