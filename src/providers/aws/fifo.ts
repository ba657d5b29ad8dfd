// The rules that SQS and SNS share for ordered queues and topics.
import { refuseArgument } from '../native/validate';

export const fifoNameFault = (name: string): string | undefined =>
  /^[\w-]+(\.fifo)?$/.test(name) ? undefined : 'must be letters, digits, "_" or "-", and may end in ".fifo"';

/** `switchName` is the argument that turns ordering on, and `isFifo` its planned value: nothing while unknown. */
export function requireFifoRules(
  switchName: string,
  isFifo: boolean | undefined,
  values: { readonly name?: string | undefined; readonly content_based_deduplication?: boolean | undefined },
): void {
  if (isFifo === undefined) return;
  if (values.name && values.name.endsWith('.fifo') !== isFifo) {
    refuseArgument('name', `must end in ".fifo" if, and only if, ${switchName} is true`);
  }
  if (values.content_based_deduplication && !isFifo)
    refuseArgument('content_based_deduplication', `needs ${switchName}`);
}
