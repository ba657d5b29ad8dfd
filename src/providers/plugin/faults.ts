import type { Path } from '../../language/values/path';
import { ProviderError, type Call, type Problem } from '../provider';
import type { Answer, Steps } from './protocol';

export const pathOf = ({ steps = [] }: Steps): Path =>
  steps.map(({ attribute, key, index }) => attribute ?? key ?? index ?? 0);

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
