import { childAt } from '../../../language/values/path';
import { childrenOf, type Value } from '../../../language/values/value';
import type { Command } from './service';

type Handler = (call: { request: { headers: Record<string, string> } }) => unknown;

/** The header is not signed. `origin` keeps a command that is sent twice from getting the same products twice. */
export function appendToUserAgent(command: Command<unknown>, origin: string, products: readonly string[]): void {
  const middleware =
    (next: Handler): Handler =>
    (call) => {
      const { headers } = call.request;
      headers['user-agent'] = [headers['user-agent'], ...products].join(' ').replace(/[^ -~]/g, '-');
      return next(call);
    };
  // After the SDK has written the header.
  const place = { step: 'finalizeRequest', name: `${origin}UserAgent`, override: true };
  command.middlewareStack.add(middleware as never, place as never);
}

/** Appends the `user_agent` of a module's `provider_meta`. */
export function addUserAgent(command: Command<unknown>, meta: Value): void {
  const products = Array.from(childrenOf(childAt(meta, 'user_agent')!));
  appendToUserAgent(
    command,
    'module',
    products.flatMap((each) => (each.kind === 'string' ? each.value : [])),
  );
}
