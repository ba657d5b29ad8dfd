// The resource types for one policy of a role or of a user.
import { importOf } from '../../native/import-id';
import type { ResourceType } from '../../provider';
import { arnFault } from '../arn';
import { identifier } from '../fields';
import { nameFields } from '../naming';
import { canonicalPolicy } from '../policy/canonical';
import { policy } from '../policy/field';
import { awsResource } from '../resource';
import { holder, type HolderKind } from './holder';
import { iam, nameFault } from './service';

const holderField = identifier().check((name) => (name.startsWith('arn:') ? 'must be a name, not an ARN' : undefined));

export function inlinePolicyType(kind: HolderKind): ResourceType {
  // The argument is named `role` or `user`. To the compiler it is always the first.
  const owner = kind as 'role';
  return awsResource({
    service: iam,
    schema: { ...nameFields(128, nameFault), [owner]: holderField, policy: policy().required() },
    naming: {},
    async create(planned, aws) {
      await holder(kind, planned[owner], aws).put(planned.name, planned.policy);
      return { id: `${planned[owner]}:${planned.name}` };
    },
    async read(prior, aws) {
      const document = await holder(kind, prior[owner], aws).inline(prior.name);
      return document === undefined ? undefined : { policy: document };
    },
    update: (planned, prior, aws, { step }) =>
      step(['policy'], () => holder(kind, prior[owner], aws).put(prior.name, planned.policy)),
    delete: (prior, aws) => holder(kind, prior[owner], aws).remove(prior.name),
    import: importOf([owner, 'name'], /^([^:]+):(.+)$/, `${kind.toUpperCase()}_NAME:POLICY_NAME`),
    async occupant(planned, aws) {
      const document = await holder(kind, planned[owner], aws).inline(planned.name);
      if (document === undefined) return undefined;
      const [live, wanted] = [document, planned.policy].map((text) =>
        canonicalPolicy(text, { partition: aws.partition }),
      );
      return { id: `${planned[owner]}:${planned.name}`, differs: live !== wanted };
    },
  });
}

export function attachmentType(kind: HolderKind): ResourceType {
  const owner = kind as 'role';
  return awsResource({
    service: iam,
    schema: { [owner]: holderField, policy_arn: identifier().check(arnFault) },
    async create(planned, aws) {
      await holder(kind, planned[owner], aws).attach(planned.policy_arn);
      return { id: `${planned[owner]}/${planned.policy_arn}` };
    },
    async read(prior, aws) {
      const arns = await holder(kind, prior[owner], aws).attachedArns();
      return arns.includes(prior.policy_arn) ? {} : undefined;
    },
    delete: (prior, aws) => holder(kind, prior[owner], aws).detach(prior.policy_arn),
    import: importOf([owner, 'policy_arn'], /^([^/]+)\/(.+)$/, `${kind.toUpperCase()}_NAME/POLICY_ARN`),
    async occupant(planned, aws) {
      const arns = await holder(kind, planned[owner], aws).attachedArns();
      return arns.includes(planned.policy_arn) ? { id: `${planned[owner]}/${planned.policy_arn}` } : undefined;
    },
  });
}
