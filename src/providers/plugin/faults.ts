import { toJson } from '../../language/values/json';
import { childAt, type Path } from '../../language/values/path';
import { childrenOf, type Value } from '../../language/values/value';
import { ProviderError, type Call, type Problem } from '../provider';
import type { Schema } from '../schema';
import { SHORTEST_MASKED, markBySchema } from '../sensitivity';
import type { Answer, Steps } from './protocol';

export const pathOf = ({ steps = [] }: Steps): Path =>
  steps.map(({ attribute, key, index }) => attribute ?? key ?? index ?? 0);

/** The secrets at a path, or under the nearest part of it that can be followed, which are too short to be masked. */
function shortSecretsAt(value: Value, [key, ...rest]: Path, isInSecret = false): string[] {
  const isSecret = isInSecret || value.marks !== 0;
  if (value.kind === 'string' || value.kind === 'number')
    return [String(toJson(value))].filter((text) => isSecret && text && text.length < SHORTEST_MASKED);
  const part = key === undefined ? undefined : childAt(value, key);
  if (part) return shortSecretsAt(part, rest, isSecret);
  return Array.from(childrenOf(value)).flatMap((child) => shortSecretsAt(child, [], isSecret));
}

const WITHHELD = 'Its message is withheld, because it may quote the secret in this argument.';

/** Keeps back each complaint about an argument of `config` that repeats a secret which nothing else would hide. */
export function withoutShortSecrets(answer: Answer, schema: Schema, config: Value): Answer {
  const faults = answer.faults?.map((fault) => {
    const { summary = '', detail = '', path } = fault;
    const secrets = path?.steps ? shortSecretsAt(markBySchema(schema, config), pathOf(path)) : [];
    const isQuoted = secrets.some((secret) => `${summary}\n${detail}`.includes(secret));
    return isQuoted ? { ...fault, summary: WITHHELD, detail: '' } : fault;
  });
  return { ...answer, faults };
}

/** A plugin's summary is often its whole message, and may quote a secret, so all its words go into the detail. */
export function problemsIn({ faults = [] }: Answer): Problem[] {
  return faults.map(({ severity, summary, detail, path }) => ({
    summary: severity === 2 ? 'The provider warns' : 'The provider reports an error',
    detail: [summary, detail].filter(Boolean).join('\n').trim(),
    path: path && pathOf(path),
    isWarning: severity === 2,
  }));
}

/** Passes warnings on, and throws the errors as one. */
export function refuseErrors(answer: Answer, warn?: Call['warn']): Answer {
  const problems = problemsIn(answer);
  for (const problem of problems) if (problem.isWarning) warn?.(problem);
  const errors = problems.filter(({ isWarning }) => !isWarning);
  if (errors[0])
    throw new ProviderError(errors[0].summary, errors.map(({ detail }) => detail).join('\n\n'), errors[0].path);
  return answer;
}
