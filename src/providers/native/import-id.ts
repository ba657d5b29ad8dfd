import { ProviderError } from '../provider';

/** `form` shows the user what was expected. */
export function refuseImport(form: string): never {
  throw new ProviderError('Invalid import ID', `This type is imported as ${form}.`);
}

/** The groups that the pattern finds in an import ID. */
export const importParts = (id: string, pattern: RegExp, form: string): (string | undefined)[] =>
  pattern.exec(id)?.slice(1) ?? refuseImport(form);
