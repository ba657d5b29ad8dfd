// Names that tsiac makes up, in the official provider's form: a prefix, 18 digits of time and 8 hexadecimal digits.
import { string, type Field } from '../native/fields';
import type { Intent } from '../provider';

const SUFFIX_LENGTH = 26;

export interface Naming<Values> {
  /** The argument that holds the name. Its prefix is in the one that adds `_prefix`. By default, `name`. */
  readonly argument?: string;
  /** By default, `terraform-`. */
  readonly defaultPrefix?: string;
  /** What must follow the made-up part, such as `.fifo`. */
  ending?(planned: Values): string;
}

type NameField<Presence extends 'always' | 'eventually'> = Field<string, Presence>;

/** `name` and `name_prefix`, for a type that has `naming`. The name is made before `create` runs. */
export function nameFields(
  longest: number,
  fault: (name: string) => string | undefined,
): { name: NameField<'always'>; name_prefix: NameField<'eventually'> } {
  const field = (most: number): NameField<'eventually'> =>
    string()
      .optional()
      .computed('fixed')
      .forcesReplacement()
      .check((text) =>
        text.length > most ? `must be at most ${most} characters long` : text ? fault(text) : undefined,
      );
  return { name: field(longest) as unknown as NameField<'always'>, name_prefix: field(longest - SUFFIX_LENGTH) };
}

/** It follows from the intent, so that a create that was never answered can be looked for. */
export function uniqueName(prefix: string, { time, token }: Intent): string {
  const digits = new Date(time).toISOString().replace(/\D/g, '').padEnd(18, '0');
  return (
    prefix +
    digits +
    token
      .replace(/[^0-9a-f]/g, '')
      .slice(-8)
      .padStart(8, '0')
  );
}

/** Empty for a name that was not made up. */
export const prefixOf = (name: string): string => /^(.*)\d{18}[0-9a-f]{8}(\.\w+)?$/.exec(name)?.[1] ?? '';
