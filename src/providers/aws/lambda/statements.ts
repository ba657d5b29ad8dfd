// The statements of a function's own policy.
import {
  AddPermissionCommand,
  GetPolicyCommand,
  RemovePermissionCommand,
  type AddPermissionRequest,
} from '@aws-sdk/client-lambda';
import pLimit, { type LimitFunction } from 'p-limit';
import { cached } from '../../../maps';
import type { Aws } from '../context';
import { BUSY, targetRequest, type Target } from './belonging';
import { functionNameOf } from './service';

export interface Statement {
  readonly Sid: string;
  readonly Action: string;
  readonly Principal: string | { readonly AWS?: string; readonly Service?: string };
  readonly Condition?: Partial<Record<string, Partial<Record<string, string>>>>;
}

const turns = new Map<string, LimitFunction>();

/** Lambda can lose one of two writes that reach a function's policy together. */
function inTurn(target: Target, aws: Aws, write: () => Promise<unknown>): Promise<unknown> {
  return cached(turns, `${aws.region} ${functionNameOf(target.function_name!)}`, () => pLimit(1))(write);
}

export async function findStatement(target: Target, sid: string, aws: Aws): Promise<Statement | undefined> {
  const found = await aws.find(new GetPolicyCommand(targetRequest(target)));
  return found && (JSON.parse(found.Policy!).Statement as Statement[]).find(({ Sid }) => Sid === sid);
}

export function addStatement(
  target: Target,
  statement: Omit<AddPermissionRequest, 'FunctionName'>,
  aws: Aws,
): Promise<unknown> {
  const command = new AddPermissionCommand({ ...targetRequest(target), ...statement });
  const retry = { ...BUSY, InvalidParameterValue: /provided principal was invalid/ };
  return inTurn(target, aws, () => aws.send(command, { retry }));
}

export async function removeStatement(target: Target, StatementId: string, aws: Aws): Promise<void> {
  const command = new RemovePermissionCommand({ ...targetRequest(target), StatementId });
  await inTurn(target, aws, () => aws.send(command, { retry: BUSY }));
  await aws.waitUntil('the permission to go', async () => !(await findStatement(target, StatementId, aws)));
}
