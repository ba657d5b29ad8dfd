import type { ErrorPatterns } from './session/errors';

/** For a call that the official provider does without, which must not stop anything when it is refused. */
export const DENIED: ErrorPatterns = { AccessDenied: true, AuthorizationError: true };
