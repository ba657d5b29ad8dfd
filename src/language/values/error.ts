/**
 * A value does not fit where it is used. Whoever knows the place in the source turns this into a diagnostic.
 * The message is a phrase, such as "a number is required".
 */
export class ValueError extends Error {
  constructor(
    message: string,
    /** The part of the value that is at fault. */
    readonly path: readonly (string | number)[] = [],
  ) {
    super(message);
  }
}
