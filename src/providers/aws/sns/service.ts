import { SNSClient } from '@aws-sdk/client-sns';
import type { CallOptions } from '../context';
import { literalIn } from '../policy/document';
import type { Service } from '../session/service';
import { json } from '../text-fields';

export const sns: Service = {
  name: 'sns',
  notFound: { NotFound: true, ResourceNotFound: true },
  retry: { ConcurrentAccess: true },
  client: (settings) => new SNSClient(settings),
};

/** SNS refuses a role or a principal that it does not see yet. Other bad values need not be waited for. */
export const NEW_PRINCIPAL: CallOptions = {
  retry: { InvalidParameter: /^(?!.*(Filter|Delivery|Archive|Replay)Policy)/s },
};

/** SNS spells out the members that were left out, as null or false. */
export const deliveryPolicy = json((member) =>
  ['null', 'false'].includes(literalIn(member) ?? '') ? undefined : member,
).default('');
