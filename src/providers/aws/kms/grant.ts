import { isDeepStrictEqual } from 'node:util';
import {
  CreateGrantCommand,
  ListGrantsCommand,
  RetireGrantCommand,
  RevokeGrantCommand,
  type CreateGrantRequest,
  type GrantListEntry,
  type GrantOperation,
} from '@aws-sdk/client-kms';
import { MINUTE } from '../../../language/values/time';
import { blocks, map, set, string, type Planned } from '../../native/fields';
import { importOf } from '../../native/import-id';
import { invalid } from '../../native/validate';
import { byAge, mayBeFrom, notSeen } from '../adoption';
import { parseArn } from '../arn';
import type { Aws } from '../context';
import { fixed, flag, identifier } from '../fields';
import { awsResource } from '../resource';
import { describeKey, kms, sameKey } from './service';

const filled = (context: Record<string, string> | undefined): Record<string, string> | undefined =>
  Object.keys(context ?? {}).length > 0 ? context : undefined;

const schema = {
  key_id: identifier().equivalentWhen('same key, by ID and by ARN', sameKey),
  name: string().optional().forcesReplacement(),
  grantee_principal: identifier(),
  retiring_principal: string().optional().forcesReplacement(),
  operations: set(string()).required().forcesReplacement(),
  constraints: blocks(
    { encryption_context_equals: map(string()).optional(), encryption_context_subset: map(string()).optional() },
    'set',
  ).forcesReplacement(),
  grant_creation_tokens: set(string()).optional().forcesReplacement(),
  retire_on_delete: flag(),
  grant_id: fixed(),
  grant_token: fixed().sensitive(),
};

type Values = Planned<typeof schema>;

const grantsOf = (KeyId: string, aws: Aws, GrantId?: string): Promise<GrantListEntry[]> =>
  aws.list(new ListGrantsCommand({ KeyId, GrantId }), 'Grants');

function termsOf(planned: Values): Omit<CreateGrantRequest, 'KeyId'> {
  const equals = planned.constraints.map((each) => each.encryption_context_equals).find(filled);
  const subset = planned.constraints.map((each) => each.encryption_context_subset).find(filled);
  return {
    Name: planned.name || undefined,
    GranteePrincipal: planned.grantee_principal,
    RetiringPrincipal: planned.retiring_principal || undefined,
    Operations: planned.operations as GrantOperation[],
    Constraints: (equals ?? subset) && { EncryptionContextEquals: equals, EncryptionContextSubset: subset },
  };
}

async function grantsLike(planned: Values, aws: Aws): Promise<GrantListEntry[]> {
  const essence = (terms: GrantListEntry): unknown[] => [
    terms.Name || undefined,
    terms.GranteePrincipal,
    terms.RetiringPrincipal || undefined,
    new Set(terms.Operations),
    filled(terms.Constraints?.EncryptionContextEquals),
    filled(terms.Constraints?.EncryptionContextSubset),
  ];
  const wanted = essence(termsOf(planned));
  return (await grantsOf(planned.key_id, aws)).filter((each) => isDeepStrictEqual(essence(each), wanted));
}

const idsOf = (key: string, grant_id: string | undefined): Record<'id' | 'grant_id', string | undefined> => ({
  id: `${key}:${grant_id}`,
  grant_id,
});

export const grant = awsResource({
  service: kms,
  schema,
  validate({ constraints = [] }) {
    const given = constraints.flatMap((each) => Object.values(each).filter(filled));
    const phrase = 'takes only one: encryption_context_equals or encryption_context_subset';
    return given.length > 1 ? [invalid(['constraints'], phrase)] : [];
  },
  // KMS answers a named grant whose terms it has seen with the one that it made then.
  async occupant(planned, aws) {
    const [found] = planned.name ? await grantsLike(planned, aws) : [];
    return found && idsOf(planned.key_id, found.GrantId);
  },
  async create(planned, aws) {
    const { key_id: KeyId, grant_creation_tokens: GrantTokens } = planned;
    const command = new CreateGrantCommand({ ...termsOf(planned), KeyId, GrantTokens });
    // A name makes the call safe to repeat. A new principal is an invalid ARN at first.
    const options = { once: !planned.name, retry: { InvalidArn: true, NotFound: true }, retryFor: 3 * MINUTE } as const;
    const { GrantId, GrantToken } = await aws.send(command, options);
    return { ...idsOf(KeyId, GrantId), grant_token: GrantToken };
  },
  async read({ key_id: KeyId, grant_id: GrantId }, aws) {
    const found = (await grantsOf(KeyId, aws, GrantId)).find((each) => each.GrantId === GrantId);
    if (!found) return undefined;
    const constraint = {
      encryption_context_equals: filled(found.Constraints?.EncryptionContextEquals),
      encryption_context_subset: filled(found.Constraints?.EncryptionContextSubset),
    };
    return {
      name: found.Name || undefined,
      grantee_principal: found.GranteePrincipal,
      retiring_principal: found.RetiringPrincipal,
      operations: found.Operations,
      constraints: Object.values(constraint).some(Boolean) ? [constraint] : [],
    };
  },
  async delete({ key_id: KeyId, grant_id: GrantId, retire_on_delete }, aws) {
    if (!retire_on_delete) return aws.send(new RevokeGrantCommand({ KeyId, GrantId }));
    // This call takes only an ARN.
    const arn = parseArn(KeyId) ? KeyId : (await describeKey(KeyId, aws)).Arn;
    return aws.send(new RetireGrantCommand({ KeyId: arn, GrantId }));
  },
  import: importOf(['key_id', 'grant_id'], /^(.+):([^:/]+)$/, 'KEY_ID:GRANT_ID'),
  async adopt(planned, aws, intent) {
    const [first, second] = (await grantsLike(planned, aws)).filter((each) => mayBeFrom(each.CreationDate, intent));
    if (!first) return notSeen(intent);
    const wasFree = intent.wasFree && Boolean(planned.name);
    return second ? undefined : byAge(first.CreationDate, { ...intent, wasFree }, idsOf(planned.key_id, first.GrantId));
  },
});
