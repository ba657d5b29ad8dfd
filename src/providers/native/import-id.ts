import { ProviderError } from '../provider';

/** `form` shows the user what was expected. */
export function refuseImport(form: string): never {
  throw new ProviderError('Invalid import ID', `This type is imported as ${form}.`);
}

/** The groups that the pattern finds in an import ID. */
export const importParts = (id: string, pattern: RegExp, form: string): (string | undefined)[] =>
  pattern.exec(id)?.slice(1) ?? refuseImport(form);

/** An `import` for an ID that joins attributes: the pattern's groups are the named ones, in order. */
export const importOf =
  <Name extends string>(names: readonly Name[], pattern: RegExp, form: string) =>
  (id: string): Partial<Record<Name, string>> =>
    Object.fromEntries(importParts(id, pattern, form).map((part, at) => [names[at], part]));
