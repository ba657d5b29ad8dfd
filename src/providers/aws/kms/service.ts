import { DescribeKeyCommand, KMSClient, type KeyMetadata } from '@aws-sdk/client-kms';
import { parseArn } from '../arn';
import type { Aws, CallOptions } from '../context';
import type { Service } from '../session/service';

export const kms: Service = {
  name: 'kms',
  notFound: { NotFound: true },
  client: (settings) => new KMSClient(settings),
};

export const describeKey = async (KeyId: string, aws: Aws, options?: CallOptions): Promise<KeyMetadata> =>
  (await aws.send(new DescribeKeyCommand({ KeyId }), options)).KeyMetadata!;

/** A key's ID, from its ID or its ARN. */
export const keyIdOf = (idOrArn: string): string => parseArn(idOrArn)?.resource.replace(/^key\//, '') ?? idOrArn;

export const isAlias = (keyId: string): boolean => keyIdOf(keyId).startsWith('alias/');

export const sameKey = (a: string, b: string): boolean =>
  // The replicas of a multi-region key share an ID, so two ARNs are compared in full.
  !(parseArn(a) && parseArn(b)) && keyIdOf(a) === keyIdOf(b);
