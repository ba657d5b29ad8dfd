// Every operation on a stack runs in the background, and fails by status.
import { DescribeStackEventsCommand, DescribeStacksCommand, type Stack } from '@aws-sdk/client-cloudformation';
import { ProviderError, type Intent } from '../../provider';
import type { Aws } from '../context';
import { unless } from '../session/errors';
import { cloudformation } from './service';

/** It makes a resend safe, and labels the operation's events. It must begin with a letter. */
export const requestToken = ({ token }: Intent): string => `tsiac-${token}`;

export async function describeStack(StackName: string, aws: Aws): Promise<Stack | undefined> {
  return (await aws.find(new DescribeStacksCommand({ StackName })))?.Stacks?.[0];
}

async function reasonsOfFailure(StackName: string, intent: Intent, aws: Aws): Promise<string[]> {
  const listing = aws.list(new DescribeStackEventsCommand({ StackName }), 'StackEvents');
  const events = (await unless({ ...cloudformation.notFound, AccessDenied: true }, listing)) ?? [];
  return events
    .filter((event) => event.ClientRequestToken === requestToken(intent) && event.ResourceStatusReason)
    .filter((event) => /FAILED$|ROLLBACK_IN_PROGRESS$/.test(event.ResourceStatus ?? ''))
    .map((event) => `  ${event.LogicalResourceId}: ${event.ResourceStatusReason}`)
    .reverse();
}

export async function finish(
  action: 'CREATE' | 'UPDATE' | 'DELETE',
  id: string,
  intent: Intent,
  aws: Aws,
): Promise<void> {
  const absent: Partial<Stack> | undefined = action === 'DELETE' ? { StackStatus: 'DELETE_COMPLETE' } : undefined;
  const { StackStatus, StackStatusReason } = await aws.waitUntil(`the stack's ${action.toLowerCase()}`, async () => {
    const stack = (await describeStack(id, aws)) ?? absent;
    return !stack?.StackStatus?.endsWith('_IN_PROGRESS') && stack;
  });
  if (StackStatus === `${action}_COMPLETE`) return;
  const outcome = `The stack ended as ${StackStatus}. ${StackStatusReason ?? ''}`.trim();
  const detail = [outcome, ...(await reasonsOfFailure(id, intent, aws))].join('\n');
  throw new ProviderError(`The stack's ${action.toLowerCase()} failed`, detail);
}
