// What the types that live in a function share.
import { importParts } from '../../native/import-id';
import { parseArn } from '../arn';
import { identifier, text } from '../fields';
import type { ErrorPatterns } from '../session/errors';
import { withoutAccount } from './service';

/** A function, or one of its versions or aliases. */
export interface Target {
  readonly region?: string | undefined;
  readonly function_name?: string | undefined;
  readonly qualifier?: string | undefined;
}

export const functionField = identifier().equivalentWhen(
  'same function, by name and by ARN',
  (a, b) => !(parseArn(a) && parseArn(b)) && withoutAccount(a) === withoutAccount(b),
);

export const targetFields = { function_name: functionField, qualifier: text().forcesReplacement() };

/** Another write to the function is under way. Something that exists already gives the same code. */
export const BUSY: ErrorPatterns = { ResourceConflict: /^(?!.*exists)/s };

export const targetRequest = (target: Target): { FunctionName: string; Qualifier: string | undefined } => ({
  FunctionName: target.function_name!,
  Qualifier: target.qualifier || undefined,
});

export function importTarget(id: string): { function_name: string; qualifier: string } {
  const pattern = /^((?:.+:function:)?[\w-]+)(?:[:/]([\w$.-]+))?$/;
  const [name, qualifier = ''] = importParts(id, pattern, "a function's name, with or without a qualifier");
  return { function_name: name!, qualifier };
}
