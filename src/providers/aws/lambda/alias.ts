import { CreateAliasCommand, DeleteAliasCommand, GetAliasCommand, UpdateAliasCommand } from '@aws-sdk/client-lambda';
import { block, map, number, string, type Found } from '../../native/fields';
import { importOf } from '../../native/import-id';
import type { Aws } from '../context';
import { awsDataSource, steady } from '../data-source';
import { fixed, identifier, text } from '../fields';
import { awsResource } from '../resource';
import { BUSY, functionField } from './belonging';
import { invokeArn, lambda } from './service';

const schema = {
  function_name: functionField,
  name: identifier(),
  function_version: string().required(),
  description: text(),
  routing_config: block({ additional_version_weights: map(number()).optional() }),
  arn: fixed(),
  invoke_arn: fixed(),
};

async function describe(FunctionName: string, Name: string, aws: Aws): Promise<Found<typeof schema> & { id: string }> {
  const live = await aws.send(new GetAliasCommand({ FunctionName, Name }));
  const weights = live.RoutingConfig?.AdditionalVersionWeights ?? {};
  return {
    id: live.AliasArn!,
    arn: live.AliasArn,
    invoke_arn: invokeArn(live.AliasArn!),
    function_version: live.FunctionVersion,
    description: live.Description ?? '',
    routing_config: Object.keys(weights).length > 0 ? { additional_version_weights: weights } : undefined,
  };
}

export const alias = awsResource({
  service: lambda,
  schema,
  async create(planned, aws) {
    const weights = planned.routing_config?.additional_version_weights;
    const command = new CreateAliasCommand({
      FunctionName: planned.function_name,
      Name: planned.name,
      FunctionVersion: planned.function_version,
      Description: planned.description,
      RoutingConfig: weights && { AdditionalVersionWeights: weights },
    });
    return { id: (await aws.send(command, { retry: BUSY })).AliasArn };
  },
  read: ({ function_name, name }, aws) => describe(function_name, name, aws),
  async update(planned, prior, aws, { changed }) {
    const weights = planned.routing_config?.additional_version_weights ?? {};
    const command = new UpdateAliasCommand({
      FunctionName: prior.function_name,
      Name: prior.name,
      FunctionVersion: planned.function_version,
      Description: planned.description ?? '',
      RoutingConfig: changed('routing_config') || planned.routing_config ? { AdditionalVersionWeights: weights } : {},
    });
    await aws.send(command, { retry: BUSY });
  },
  delete: ({ function_name: FunctionName, name: Name }, aws) =>
    aws.send(new DeleteAliasCommand({ FunctionName, Name }), { retry: BUSY }),
  import: importOf(['function_name', 'name'], /^([^/]+)\/([^/]+)$/, 'FUNCTION_NAME/ALIAS_NAME'),
  async occupant({ function_name, name, function_version }, aws) {
    const live = await describe(function_name, name, aws);
    return { id: live.id, importId: `${function_name}/${name}`, differs: live.function_version !== function_version };
  },
});

export const aliasData = awsDataSource({
  service: lambda,
  schema: {
    function_name: string().required(),
    name: string().required(),
    id: steady,
    arn: steady,
    invoke_arn: steady,
    function_version: string().computed(),
    description: string().computed(),
  },
  read: ({ function_name, name }, aws) => describe(function_name, name, aws),
});
