import { partition } from '@aws-sdk/core/client';

export interface Arn {
  readonly partition: string;
  readonly service: string;
  readonly region: string;
  readonly account: string;
  readonly resource: string;
}

export function parseArn(text: string | undefined): Arn | undefined {
  return /^arn:(?<partition>[^:]*):(?<service>[^:]*):(?<region>[^:]*):(?<account>[^:]*):(?<resource>.*)$/s.exec(
    text ?? '',
  )?.groups as Arn | undefined;
}

/** The region that an ARN or a queue's URL names. */
export const regionIn = (id: string | undefined): string | undefined =>
  parseArn(id)?.region || id?.match(/^https:\/\/sqs\.([a-z\d-]+)\.amazonaws\./)?.[1];

/** For `check`. Empty text passes, since modules use it for "none". */
export const arnFault = (text: string): string | undefined => (!text || parseArn(text) ? undefined : 'must be an ARN');

export function partitionOf(region: string): { name: string; dnsSuffix: string; description?: string } {
  return partition(region);
}
