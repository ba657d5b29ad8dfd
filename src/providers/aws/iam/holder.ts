// Roles and users hold policies through calls that differ only in name.
import {
  AttachRolePolicyCommand,
  AttachUserPolicyCommand,
  DeleteRolePolicyCommand,
  DeleteUserPolicyCommand,
  DetachRolePolicyCommand,
  DetachUserPolicyCommand,
  GetRolePolicyCommand,
  GetUserPolicyCommand,
  ListAttachedRolePoliciesCommand,
  ListAttachedUserPoliciesCommand,
  ListRolePoliciesCommand,
  ListUserPoliciesCommand,
  PutRolePolicyCommand,
  PutUserPolicyCommand,
} from '@aws-sdk/client-iam';
import type { Aws } from '../context';
import { compact } from '../policy/field';
import { NEW_ENTITY, decodeDocument } from './service';

const COMMANDS = {
  role: {
    Attach: AttachRolePolicyCommand,
    Detach: DetachRolePolicyCommand,
    ListAttached: ListAttachedRolePoliciesCommand,
    Put: PutRolePolicyCommand,
    Get: GetRolePolicyCommand,
    Delete: DeleteRolePolicyCommand,
    List: ListRolePoliciesCommand,
  },
  user: {
    Attach: AttachUserPolicyCommand,
    Detach: DetachUserPolicyCommand,
    ListAttached: ListAttachedUserPoliciesCommand,
    Put: PutUserPolicyCommand,
    Get: GetUserPolicyCommand,
    Delete: DeleteUserPolicyCommand,
    List: ListUserPoliciesCommand,
  },
};

export type HolderKind = keyof typeof COMMANDS;

/** The policies of one role or user. Taking away what is not there is no error. */
export interface Holder {
  attachedArns(): Promise<string[]>;
  attach(arn: string): Promise<unknown>;
  detach(arn: string): Promise<unknown>;
  inlineNames(): Promise<string[]>;
  inline(name: string): Promise<string | undefined>;
  put(name: string, document: string): Promise<unknown>;
  remove(name: string): Promise<unknown>;
}

export function holder(kind: HolderKind, name: string, aws: Aws): Holder {
  const { Attach, Detach, ListAttached, Put, Get, Delete, List } = COMMANDS[kind] as typeof COMMANDS.role;
  const who = { [kind === 'role' ? 'RoleName' : 'UserName']: name } as { RoleName: string };
  return {
    attachedArns: async () =>
      (await aws.list(new ListAttached(who), 'AttachedPolicies')).map((each) => each.PolicyArn!),
    attach: (PolicyArn) => aws.send(new Attach({ ...who, PolicyArn }), NEW_ENTITY),
    detach: (PolicyArn) => aws.find(new Detach({ ...who, PolicyArn })),
    inlineNames: () => aws.list(new List(who), 'PolicyNames'),
    async inline(PolicyName) {
      const found = await aws.find(new Get({ ...who, PolicyName }));
      return found && decodeDocument(found.PolicyDocument);
    },
    put: (PolicyName, document) =>
      aws.send(new Put({ ...who, PolicyName, PolicyDocument: compact(document) }), NEW_ENTITY),
    remove: (PolicyName) => aws.find(new Delete({ ...who, PolicyName })),
  };
}

export async function detachAll(policies: Holder): Promise<void> {
  for (const arn of await policies.attachedArns()) await policies.detach(arn);
}

export async function removeAllInline(policies: Holder): Promise<void> {
  for (const name of await policies.inlineNames()) await policies.remove(name);
}
