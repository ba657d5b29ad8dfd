import {
  DeleteFunctionEventInvokeConfigCommand,
  GetFunctionEventInvokeConfigCommand,
  PutFunctionEventInvokeConfigCommand,
} from '@aws-sdk/client-lambda';
import { block, integer, string, type Planned } from '../../native/fields';
import { arnFault } from '../arn';
import type { Aws } from '../context';
import { awsResource } from '../resource';
import { wire } from '../wire';
import { BUSY, importTarget, targetFields, targetRequest, type Target } from './belonging';
import { lambda } from './service';

const destination = block({ destination: string().required().check(arnFault) });

const schema = {
  ...targetFields,
  maximum_event_age_in_seconds: integer().default(0).between(60, 21600),
  maximum_retry_attempts: integer().default(2).between(0, 2),
  destination_config: block({ on_failure: destination, on_success: destination }),
};

const SETTINGS = ['maximum_event_age_in_seconds', 'maximum_retry_attempts', 'destination_config'] as const;
const api = wire(schema);

/** The call replaces all settings, so what it leaves out is cleared. */
async function put(planned: Planned<typeof schema>, aws: Aws): Promise<void> {
  const command = new PutFunctionEventInvokeConfigCommand({
    ...targetRequest(planned),
    ...api.request(planned, SETTINGS),
    MaximumEventAgeInSeconds: planned.maximum_event_age_in_seconds || undefined,
  });
  const InvalidParameterValue = /destination ARN .* is invalid|does not have permissions/;
  await aws.send(command, { retry: { ...BUSY, InvalidParameterValue } });
}

const idOf = ({ function_name, qualifier }: Target): string => [function_name, qualifier].filter(Boolean).join(':');

export const eventInvokeConfig = awsResource({
  service: lambda,
  schema,
  create: (planned, aws) => put(planned, aws).then(() => ({ id: idOf(planned) })),
  read: async (prior, aws) =>
    api.attributes(await aws.send(new GetFunctionEventInvokeConfigCommand(targetRequest(prior))), SETTINGS),
  update: (planned, _, aws) => put(planned, aws),
  delete: (prior, aws) => aws.send(new DeleteFunctionEventInvokeConfigCommand(targetRequest(prior)), { retry: BUSY }),
  import: importTarget,
  occupant: (planned, aws) =>
    aws.send(new GetFunctionEventInvokeConfigCommand(targetRequest(planned))).then(() => ({ id: idOf(planned) })),
});
