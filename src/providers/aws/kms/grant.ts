import {
  CreateGrantCommand,
  DescribeKeyCommand,
  ListGrantsCommand,
  RetireGrantCommand,
  RevokeGrantCommand,
  type GrantOperation,
} from '@aws-sdk/client-kms';
import { MINUTE } from '../../../language/values/time';
import { blocks, map, set, string } from '../../native/fields';
import { importParts } from '../../native/import-id';
import { invalid } from '../../native/validate';
import { parseArn, remoteNameOf } from '../arn';
import { fixed, flag, identifier } from '../fields';
import { awsResource } from '../resource';
import { keyName, kms, sameKey } from './service';

const filled = (context: Record<string, string> | undefined): Record<string, string> | undefined =>
  Object.keys(context ?? {}).length > 0 ? context : undefined;

export const grant = awsResource({
  service: kms,
  schema: {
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
  },
  validate({ constraints = [] }) {
    const given = constraints.flatMap((each) => Object.values(each).filter(filled));
    const phrase = 'takes only one: encryption_context_equals or encryption_context_subset';
    return given.length > 1 ? [invalid(['constraints'], phrase)] : [];
  },
  async create(planned, aws) {
    const equals = planned.constraints.map((each) => each.encryption_context_equals).find(filled);
    const subset = planned.constraints.map((each) => each.encryption_context_subset).find(filled);
    const command = new CreateGrantCommand({
      KeyId: planned.key_id,
      Name: planned.name || undefined,
      GranteePrincipal: planned.grantee_principal,
      RetiringPrincipal: planned.retiring_principal || undefined,
      Operations: planned.operations as GrantOperation[],
      Constraints: (equals ?? subset) && { EncryptionContextEquals: equals, EncryptionContextSubset: subset },
      GrantTokens: planned.grant_creation_tokens,
    });
    // A name makes the call safe to repeat. A new principal is an invalid ARN at first.
    const options = { once: !planned.name, retry: { InvalidArn: true, NotFound: true }, retryFor: 3 * MINUTE } as const;
    const { GrantId, GrantToken } = await aws.send(command, options);
    return { id: `${planned.key_id}:${GrantId}`, grant_id: GrantId, grant_token: GrantToken };
  },
  async read({ key_id: KeyId, grant_id: GrantId }, aws) {
    const grants = await aws.list(
      (Marker) => new ListGrantsCommand({ KeyId, GrantId, Marker }),
      (page) => page.Grants,
    );
    const found = grants.find((each) => each.GrantId === GrantId);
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
    const arn = parseArn(KeyId) ? KeyId : (await aws.send(new DescribeKeyCommand({ KeyId }))).KeyMetadata!.Arn;
    return aws.send(new RetireGrantCommand({ KeyId: arn, GrantId }));
  },
  import(id) {
    const [key_id, grant_id] = importParts(id, /^(.+):([^:/]+)$/, 'KEY_ID:GRANT_ID');
    return { key_id, grant_id };
  },
  remoteName: ({ region, grant_id }) => remoteNameOf('grant', region, grant_id),
  parents: ({ region, key_id }) => [keyName(region, key_id)],
});
