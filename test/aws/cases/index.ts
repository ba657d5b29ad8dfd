import { zipOf } from '../../support/zip';
import { account } from './account';
import type { Attributes, Case } from './case';
import { cloudformation } from './cloudformation';
import { elasticsearch } from './elasticsearch';
import { iam } from './iam';
import { kms } from './kms';
import { lambda } from './lambda';
import { lambdaFunction } from './lambda-function';
import { logs } from './logs';
import { sns } from './sns';
import { sqs } from './sqs';
import { ssm } from './ssm';

const ALL: Case[] = [
  account,
  cloudformation,
  elasticsearch,
  iam,
  kms,
  lambda,
  lambdaFunction,
  logs,
  sns,
  sqs,
  ssm,
].flat();

function addressOf({ config }: Case): string {
  const [, mode, type, name] = /(resource|data) "(\w+)" "(\w+)"/.exec(config)!;
  return `${mode === 'data' ? 'data.' : ''}${type}.${name}`;
}

export const cases = new Map(ALL.map((each) => [addressOf(each), each]));

export const lambdaPackage = (source: string) => zipOf(['index.js', source]);

const SHARED = `
provider "aws" {
  default_tags {
    tags = { Project = "cases" }
  }
}

variable "updated" {
  type    = bool
  default = false
}

locals {
  trust = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = [var.updated ? "s3:PutObject" : "s3:GetObject"], Resource = "*" }]
  })
  tags = var.updated ? { Kept = "new", Added = "yes" } : { Kept = "old", Removed = "yes" }
}
`;

export const files = {
  'main.tf': [SHARED, ...ALL.map((each) => each.config)].join('\n') + '\n',
  'app.zip': lambdaPackage('exports.handler = async () => 1'),
  'next.zip': lambdaPackage('exports.handler = async () => 2'),
};

/** The attributes in a state file, by address. */
export function attributesIn(state: any): Map<string, Attributes> {
  const address = (resource: any) => `${resource.mode === 'data' ? 'data.' : ''}${resource.type}.${resource.name}`;
  return new Map(state.resources.map((resource: any) => [address(resource), resource.instances[0].attributes]));
}

/** The ID by which each resource can be imported, by address. */
export function importIdsIn(stored: Map<string, Attributes>): Map<string, string> {
  return new Map(
    [...cases].flatMap(([address, { importId = ({ id }: Attributes) => id }]) =>
      importId && !address.startsWith('data.') ? [[address, importId(stored.get(address)!)]] : [],
    ),
  );
}
