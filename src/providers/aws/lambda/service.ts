import { LambdaClient } from '@aws-sdk/client-lambda';
import { parseArn, partitionOf } from '../arn';
import type { Service } from '../session/service';

export const lambda: Service = {
  name: 'lambda',
  notFound: { ResourceNotFound: true },
  client: (settings) => new LambdaClient(settings),
};

export const withoutAccount = (name: string): string => name.replace(/^.*:function:/, '');

/** A function's bare name, from its name, its ARN or its partial ARN, with or without a qualifier. */
export const functionNameOf = (nameOrArn: string): string => withoutAccount(nameOrArn).split(':')[0]!;

/** The ARN by which API Gateway calls a function, a version or an alias. */
export function invokeArn(arn: string, path = '2015-03-31/functions/%/invocations'): string {
  const { region } = parseArn(arn)!;
  return `arn:${partitionOf(region).name}:apigateway:${region}:lambda:path/${path.replace('%', () => arn)}`;
}

export const STREAMING_PATH = '2021-11-15/functions/%/response-streaming-invocations';
