import type { ErrorPatterns } from './session/errors';

/** For a call that the official provider does not make, which must not stop anything when it is refused. */
export const DENIED: ErrorPatterns = { AccessDenied: true, AuthorizationError: true };
