import {
  CreateFunctionCommand,
  DeleteFunctionCodeSigningConfigCommand,
  DeleteFunctionCommand,
  DeleteFunctionConcurrencyCommand,
  GetFunctionCodeSigningConfigCommand,
  GetFunctionCommand,
  ListDurableExecutionsByFunctionCommand,
  ListVersionsByFunctionCommand,
  PublishVersionCommand,
  PutFunctionCodeSigningConfigCommand,
  PutFunctionConcurrencyCommand,
  StopDurableExecutionCommand,
  TagResourceCommand,
  UntagResourceCommand,
  UpdateFunctionCodeCommand,
  UpdateFunctionConfigurationCommand,
  type Architecture,
  type Execution,
} from '@aws-sdk/client-lambda';
import { MINUTE } from '../../../language/values/time';
import { ProviderError } from '../../provider';
import type { Aws, CallOptions } from '../context';
import { awsResource } from '../resource';
import { AwsError, DENIED, unless } from '../session/errors';
import { PUBLISHED_ON, planFunction } from './function-plan';
import { CODE, SETTINGS, functionSchema } from './function-schema';
import { attributesFrom, codeRequest, creationRequest, settingsRequest } from './function-settings';
import { PACKAGE_IN_S3 } from './package';
import { functionNameOf, lambda } from './service';

const PATIENT: CallOptions = {
  retry: {
    InvalidParameterValue:
      /cannot be assumed by Lambda|execution role does not have permissions|KMS key is invalid for CreateGrant|throttled by EC2|unable to configure access to your environment variables/,
    // A name that is taken gives the same code.
    ResourceConflict: /^(?!.*already exist)/s,
  },
  retryFor: 5 * MINUTE,
};

/** Waits until the function, or one version of it, is neither being made nor being updated. */
async function settle(FunctionName: string, aws: Aws, Qualifier?: string): Promise<void> {
  await aws.waitUntil('the function to be ready', async () => {
    const live = (await aws.send(new GetFunctionCommand({ FunctionName, Qualifier }))).Configuration!;
    if (live.State === 'Pending' || live.LastUpdateStatus === 'InProgress') return false;
    if (live.State !== 'Failed' && live.LastUpdateStatus !== 'Failed') return true;
    const [code, reason] =
      live.LastUpdateStatus === 'Failed'
        ? [live.LastUpdateStatusReasonCode, live.LastUpdateStatusReason]
        : [live.StateReasonCode, live.StateReason];
    throw new ProviderError('The function failed to deploy', `Lambda reports ${code}: ${reason}`);
  });
}

export async function latestVersion(FunctionName: string, aws: Aws): Promise<string> {
  const listed = await aws.list(new ListVersionsByFunctionCommand({ FunctionName }), 'Versions');
  const versions = listed.map(({ Version }) => Number(Version)).filter(Number.isInteger);
  return versions.length > 0 ? String(versions.reduce((a, b) => Math.max(a, b))) : '$LATEST';
}

export async function codeSigningConfig(FunctionName: string, aws: Aws, known = ''): Promise<string> {
  // This is how a region without code signing answers.
  const notOffered = { AccessDenied: /Unable to determine service\/operation name/, UnknownOperation: true } as const;
  const asking = aws.find(new GetFunctionCodeSigningConfigCommand({ FunctionName }));
  const arn = asking.then((found) => found?.CodeSigningConfigArn ?? '');
  // In the other partitions, such a region cannot be told from a right that is missing.
  return (await unless({ ...notOffered, ...(aws.partition !== 'aws' && DENIED) }, arn)) ?? known;
}

function setConcurrency(FunctionName: string, count: number, aws: Aws): Promise<unknown> {
  return count < 0
    ? aws.send(new DeleteFunctionConcurrencyCommand({ FunctionName }))
    : aws.send(new PutFunctionConcurrencyCommand({ FunctionName, ReservedConcurrentExecutions: count }));
}

/** The official provider, too, stops a durable function's executions before it deletes the function. */
async function stopExecutions(FunctionName: string, aws: Aws): Promise<void> {
  const running = (): Promise<Execution[]> =>
    aws.list(new ListDurableExecutionsByFunctionCommand({ FunctionName, Statuses: ['RUNNING'] }), 'DurableExecutions');
  for (const { DurableExecutionArn } of await running()) {
    await aws.find(new StopDurableExecutionCommand({ DurableExecutionArn }));
  }
  await aws.waitUntil("the function's executions to stop", async () => (await running()).length === 0);
}

export const lambdaFunction = awsResource({
  service: lambda,
  schema: functionSchema,
  timeouts: { create: '10m', update: '10m', delete: '10m' },
  exactlyOneOf: [['filename', 'image_uri', 's3_bucket']],
  needs: PACKAGE_IN_S3,
  tags: {
    add: ({ arn }, Tags) => new TagResourceCommand({ Resource: arn, Tags }),
    remove: ({ arn }, TagKeys) => new UntagResourceCommand({ Resource: arn, TagKeys }),
  },
  plan: planFunction,
  async create(planned, aws, operation) {
    const Code = await codeRequest(planned, aws);

    const tenancy = planned.tenancy_config;
    const command = new CreateFunctionCommand({
      ...creationRequest(planned),
      FunctionName: planned.function_name,
      Role: planned.role,
      PackageType: planned.package_type,
      Code,
      Architectures: planned.architectures?.[0] === 'arm64' ? ['arm64'] : undefined,
      CodeSigningConfigArn: planned.code_signing_config_arn || undefined,
      TenancyConfig: tenancy && { TenantIsolationMode: tenancy.tenant_isolation_mode },
      Publish: planned.publish || undefined,
      PublishTo: planned.publish_to,
      Tags: planned.tags_all,
    });
    const { Version } = await aws.send(command, PATIENT);
    const id = functionNameOf(planned.function_name);
    await operation.save({ id });
    await settle(id, aws);
    // A version that starts from a snapshot, or on managed instances, is ready later than the function.
    if (planned.publish && (planned.snap_start || planned.capacity_provider_config)) await settle(id, aws, Version);
    if (planned.reserved_concurrent_executions >= 0)
      await setConcurrency(id, planned.reserved_concurrent_executions, aws);
    return { id };
  },
  async read(prior, aws) {
    const { id: FunctionName } = prior;
    const described = aws.send(new GetFunctionCommand({ FunctionName }));
    // An image cannot be signed. Just after an import, the package type is not known yet.
    const isZip = prior.function_name
      ? prior.package_type === 'Zip'
      : (await described).Configuration!.PackageType !== 'Image';
    const [{ Configuration, Code, Concurrency, Tags, TagsError }, version, signing] = await Promise.all([
      described,
      latestVersion(FunctionName, aws),
      isZip ? codeSigningConfig(FunctionName, aws, prior.code_signing_config_arn) : '',
    ]);
    const live = Configuration!;
    // Lambda leaves out what the caller may not read, which must not pass for a setting that was removed.
    const denied = TagsError ?? live.Environment?.Error;
    if (denied) throw new AwsError('lambda:GetFunction', denied.ErrorCode!, denied.Message!);
    // Code that was swapped shows in the argument that stands for the code, so that `ignore_changes` can cover it.
    const isSwapped = prior.source_code_hash && prior.code_sha256 && prior.code_sha256 !== live.CodeSha256;
    return {
      ...attributesFrom(live, version),
      ...(prior.snap_start?.apply_on === 'None' &&
        live.SnapStart?.ApplyOn !== 'PublishedVersions' && { snap_start: prior.snap_start }),
      function_name: prior.function_name ?? live.FunctionName,
      source_code_hash: isSwapped ? live.CodeSha256 : (prior.source_code_hash ?? ''),
      image_uri: Code?.ImageUri,
      source_kms_key_arn: Code?.SourceKMSKeyArn,
      reserved_concurrent_executions: Concurrency?.ReservedConcurrentExecutions,
      code_signing_config_arn: signing,
      tags_all: Tags ?? {},
    };
  },
  async update(planned, { id: FunctionName }, aws, operation) {
    const { changed, step, save } = operation;
    const { code_signing_config_arn: CodeSigningConfigArn } = planned;
    const code = changed(...CODE) ? await codeRequest(planned, aws) : undefined;
    const publishes = planned.publish && changed(...PUBLISHED_ON);
    // Until the version is out, the state says that publishing is off, so that the next plan holds it if this fails.
    if (publishes) await save({ publish: false });
    await step(['code_signing_config_arn'], () =>
      CodeSigningConfigArn
        ? aws.send(new PutFunctionCodeSigningConfigCommand({ FunctionName, CodeSigningConfigArn }))
        : aws.send(new DeleteFunctionCodeSigningConfigCommand({ FunctionName })),
    );
    // Variables are encrypted with a new key only when they are sent again.
    const settings = SETTINGS.filter((name) => changed(name) || (name === 'environment' && changed('kms_key_arn')));
    await step(settings, async () => {
      await aws.send(
        new UpdateFunctionConfigurationCommand({ FunctionName, ...settingsRequest(planned, settings) }),
        PATIENT,
      );
      await settle(FunctionName, aws);
    });
    await step(CODE, async () => {
      const Architectures = changed('architectures') ? (planned.architectures as Architecture[]) : undefined;
      await aws.send(new UpdateFunctionCodeCommand({ FunctionName, ...code, Architectures }), PATIENT);
      await settle(FunctionName, aws);
    });
    await step(['reserved_concurrent_executions'], () =>
      setConcurrency(FunctionName, planned.reserved_concurrent_executions, aws),
    );
    if (!publishes) return;
    const { Version } = await aws.send(
      new PublishVersionCommand({ FunctionName, PublishTo: planned.publish_to }),
      PATIENT,
    );
    await save({ publish: true, publish_to: planned.publish_to });
    await settle(FunctionName, aws, Version);
    // The list of versions may lag, and an alias is about to be pointed at whatever it says.
    const isListed = async (): Promise<boolean> =>
      !(Number(Version) > (Number(await latestVersion(FunctionName, aws)) || 0));
    await aws.waitUntil('the new version to be listed', isListed);
  },
  async delete(prior, aws) {
    const { id: FunctionName, vpc_config: vpc, replacement_security_group_ids: SecurityGroupIds } = prior;
    if (prior.skip_destroy) return;
    if (prior.replace_security_groups_on_destroy && vpc?.subnet_ids.length && SecurityGroupIds) {
      const VpcConfig = { SubnetIds: vpc.subnet_ids, SecurityGroupIds };
      await aws.send(new UpdateFunctionConfigurationCommand({ FunctionName, VpcConfig }), PATIENT);
      await settle(FunctionName, aws);
    }
    if (prior.durable_config) await stopExecutions(FunctionName, aws);
    const retry = { ...PATIENT.retry, InvalidParameterValue: /because it is a replicated function/ };
    await aws.send(new DeleteFunctionCommand({ FunctionName }), { retry, retryFor: aws.timeout });
    // One on managed instances holds its name, and its capacity provider, for some time yet.
    const isGone = async (): Promise<boolean> => !(await aws.find(new GetFunctionCommand({ FunctionName })));
    if (prior.capacity_provider_config) await aws.waitUntil('the function to be deleted', isGone);
  },
  import: (id) => ({ id: functionNameOf(id) }),
  async occupant({ function_name: FunctionName, role }, aws) {
    const live = (await aws.send(new GetFunctionCommand({ FunctionName }))).Configuration!;
    return { id: functionNameOf(FunctionName), differs: live.Role !== role };
  },
});
