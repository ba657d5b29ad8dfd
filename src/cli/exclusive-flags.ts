import { fail } from '../language/syntax/diagnostics';

export function refuseTogether(first: string, second: string): never {
  fail('Flags that exclude each other', `${first} cannot be used with ${second}.`);
}
