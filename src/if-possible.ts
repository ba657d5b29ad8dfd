/** For a step whose failure, of whatever kind, only means that there is nothing. */
export function ifPossible<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
