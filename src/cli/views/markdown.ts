import { type Diagnostic, hasErrors } from '../../language/syntax/diagnostics';
import { plain } from '../../render/look';
import { failureMarkdown, planMarkdown } from '../../render/markdown';
import type { Flags } from '../flags';
import { textView } from './text';
import type { Streams, View } from './view';

/** Standard output takes only the comment. All else goes to standard error, as text. */
export function markdownView(streams: Streams, flags: Flags): View {
  const text = textView({ ...streams, out: streams.err }, flags);
  const look = { ...streams.look, paint: plain };
  const told: Diagnostic[] = [];
  return {
    ...text,
    plan: (plan, typeOf, warnings) =>
      streams.out(planMarkdown(plan, typeOf, look, [...warnings, ...told], Boolean(flags.full))),
    tell(diagnostics) {
      text.tell(diagnostics);
      for (const each of diagnostics) told.push(each);
      if (hasErrors(diagnostics)) streams.out(failureMarkdown(diagnostics, look));
    },
  };
}
