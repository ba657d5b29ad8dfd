import {
  DeleteLayerVersionCommand,
  GetLayerVersionCommand,
  ListLayerVersionsCommand,
  PublishLayerVersionCommand,
  type Architecture,
  type Runtime,
} from '@aws-sdk/client-lambda';
import { number, set, string } from '../../native/fields';
import { importParts } from '../../native/import-id';
import { createdSince, mayBeFrom, notSeen } from '../adoption';
import { fixed, flag, identifier, text } from '../fields';
import { awsResource } from '../resource';
import { digestOf } from '../../rules/contents';
import { PACKAGE_IN_S3, readPackage } from './package';
import { lambda } from './service';

const source = string().optional().forcesReplacement();
const choices = set(string()).optional().forcesReplacement();

function versionIn(arn: string): { LayerName: string; VersionNumber: number } {
  const [name, version] = importParts(arn, /^arn:.+:layer:([^:]+):(\d+)$/, "the ARN of a layer's version");
  return { LayerName: name!, VersionNumber: Number(version) };
}

export const layerVersion = awsResource({
  service: lambda,
  schema: {
    layer_name: identifier(),
    filename: source,
    s3_bucket: source,
    s3_key: source,
    s3_object_version: source,
    source_code_hash: source.computed('fixed'),
    description: text().forcesReplacement(),
    license_info: text().forcesReplacement(),
    compatible_runtimes: choices,
    compatible_architectures: choices,
    skip_destroy: flag(),
    arn: fixed(),
    layer_arn: fixed(),
    version: fixed(),
    created_date: fixed(),
    code_sha256: fixed(),
    source_code_size: number().computed('fixed'),
    signing_job_arn: fixed(),
    signing_profile_version_arn: fixed(),
  },
  exactlyOneOf: [['filename', 's3_bucket']],
  needs: PACKAGE_IN_S3,

  async create(planned, aws) {
    const { filename, s3_bucket: S3Bucket, s3_key: S3Key, s3_object_version } = planned;
    const ZipFile = filename ? await readPackage(filename, aws) : undefined;

    const command = new PublishLayerVersionCommand({
      LayerName: planned.layer_name,
      Content: ZipFile ? { ZipFile } : { S3Bucket, S3Key, S3ObjectVersion: s3_object_version || undefined },
      Description: planned.description,
      LicenseInfo: planned.license_info,
      CompatibleRuntimes: planned.compatible_runtimes as Runtime[] | undefined,
      CompatibleArchitectures: planned.compatible_architectures as Architecture[] | undefined,
    });
    return { id: (await aws.send(command, { once: true })).LayerVersionArn };
  },
  async read(prior, aws) {
    const version = versionIn(prior.id);
    const live = await aws.send(new GetLayerVersionCommand(version));
    return {
      layer_name: prior.layer_name ?? version.LayerName,
      source_code_hash: prior.source_code_hash ?? '',
      description: live.Description,
      license_info: live.LicenseInfo,
      compatible_runtimes: live.CompatibleRuntimes,
      compatible_architectures: live.CompatibleArchitectures,
      arn: live.LayerVersionArn,
      layer_arn: live.LayerArn,
      version: String(live.Version),
      created_date: live.CreatedDate,
      code_sha256: live.Content?.CodeSha256,
      source_code_size: live.Content?.CodeSize,
      signing_job_arn: live.Content?.SigningJobArn ?? '',
      signing_profile_version_arn: live.Content?.SigningProfileVersionArn ?? '',
    };
  },
  delete: async ({ id, skip_destroy }, aws) => skip_destroy || aws.send(new DeleteLayerVersionCommand(versionIn(id))),
  async adopt({ layer_name: LayerName, description, filename, source_code_hash }, aws, intent) {
    const versions = await aws.list(new ListLayerVersionsCommand({ LayerName }), 'LayerVersions');
    const [first, second] = versions.filter(
      (each) => (each.Description ?? '') === description && mayBeFrom(new Date(each.CreatedDate!), intent),
    );
    if (!first) return notSeen(intent);
    if (second || !createdSince(new Date(first.CreatedDate!), intent)) return undefined;
    // Anyone may publish to a layer, so it takes the same contents too.
    const { Content } = await aws.send(new GetLayerVersionCommand({ LayerName, VersionNumber: first.Version }));
    const digest = filename ? await digestOf(aws.workdir.path(filename)) : source_code_hash;
    return digest && digest === Content?.CodeSha256 ? { id: first.LayerVersionArn } : undefined;
  },
});
