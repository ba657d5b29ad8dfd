import { childAt } from '../../../language/values/path';
import { childrenOf, type Value } from '../../../language/values/value';
import type { Command } from './service';

type Handler = (call: { request: { headers: Record<string, string> } }) => unknown;

// After the SDK has written the header. The name keeps a command that is sent twice from getting it twice.
const PLACE = { step: 'finalizeRequest', name: 'moduleUserAgent', override: true };

/** Appends the `user_agent` of a module's `provider_meta` to the command's User-Agent, which is not signed. */
export function addUserAgent(command: Command<unknown>, meta: Value): void {
  const products = Array.from(childrenOf(childAt(meta, 'user_agent')!)).flatMap((each) =>
    each.kind === 'string' ? each.value.replace(/[^ -~]/g, '-') : [],
  );
  const middleware =
    (next: Handler): Handler =>
    (call) => {
      const { headers } = call.request;
      headers['user-agent'] = [headers['user-agent'], ...products].join(' ');
      return next(call);
    };
  command.middlewareStack.add(middleware as never, PLACE as never);
}
