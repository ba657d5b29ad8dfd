// Nothing but this checks the names that `wire` derives: the SDK drops a member that it does not know.
import * as es from '@aws-sdk/client-elasticsearch-service';
import * as lambda from '@aws-sdk/client-lambda';
import { QueueAttributeName } from '@aws-sdk/client-sqs';
import { NormalizedSchema } from '@smithy/core/schema';
import { readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isArgument } from '../schema';
import { aws } from '.';

const wires: { fields: any; key(name: string): string }[] = [];

jest.mock('./wire', () => {
  const actual = jest.requireActual('./wire');
  const wire = (fields: any, ...rest: any[]) => {
    const api = actual.wire(fields, ...rest);
    wires.push({ fields, key: api.key });
    return api;
  };
  return { ...actual, wire };
});

beforeAll(() => Promise.all(aws.typeNames('managed').map((name) => aws.resourceType(name))));

/** Each mapping is told by one of its names. */
const wireWith = (name: string) => wires.find(({ fields }) => name in fields)!;

const [INPUT, OUTPUT] = [4, 5];
const shapeOf = (Command: any, side: number) => NormalizedSchema.of(new Command({}).schema[side]);

function memberOf(shape: NormalizedSchema, key: string) {
  const member = shape.isStructSchema() ? new Map(shape.structIterator()).get(key) : undefined;
  return member?.isListSchema() ? member.getValueSchema() : member;
}

/** The paths that the API's shape lacks. In a request, a block's results are left out. */
function lacking(marker: string, shape: NormalizedSchema, side: number): string[] {
  const { fields, key } = wireWith(marker);
  const walk = (name: string, attribute: any, outer: NormalizedSchema): string[] => {
    if (side === INPUT && !isArgument(attribute)) return [];
    const member = memberOf(outer, key(name));
    if (!member) return [name];
    const parts = [...(attribute.nested?.schema.attributes ?? [])];
    return parts.flatMap(([inner, each]) => walk(inner, each, member).map((path) => `${name}.${path}`));
  };
  return Object.entries<any>(fields).flatMap(([name, { attribute }]) => walk(name, attribute, shape));
}

const domainStatus = memberOf(shapeOf(es.DescribeElasticsearchDomainCommand, OUTPUT), 'DomainStatus')!;
const LOGS = ['log_type', 'cloudwatch_log_group_arn', 'enabled'].map((name) => `log_publishing_options.${name}`);

// The last column holds what the type sends or reads by hand, or not in this call.
const SHAPES: [string, string, NormalizedSchema, number, string[]][] = [
  ['a new mapping', 'batch_size', shapeOf(lambda.CreateEventSourceMappingCommand, INPUT), INPUT, []],
  [
    'a changed mapping',
    'batch_size',
    shapeOf(lambda.UpdateEventSourceMappingCommand, INPUT),
    INPUT,
    'event_source_arn self_managed_event_source queues topics starting_position starting_position_timestamp'.split(' '),
  ],
  [
    'a mapping',
    'batch_size',
    shapeOf(lambda.GetEventSourceMappingCommand, OUTPUT),
    OUTPUT,
    ['function_name', 'enabled', 'arn'],
  ],
  [
    'a new function',
    'memory_size',
    shapeOf(lambda.CreateFunctionCommand, INPUT),
    INPUT,
    'filename s3_bucket s3_key s3_object_version image_uri source_code_hash code_sha256 source_kms_key_arn reserved_concurrent_executions skip_destroy replace_security_groups_on_destroy replacement_security_group_ids'.split(
      ' ',
    ),
  ],
  ['a new URL', 'cors', shapeOf(lambda.CreateFunctionUrlConfigCommand, INPUT), INPUT, []],
  [
    'a URL',
    'cors',
    shapeOf(lambda.GetFunctionUrlConfigCommand, OUTPUT),
    OUTPUT,
    ['function_name', 'qualifier', 'url_id'],
  ],
  [
    'invoke settings',
    'maximum_event_age_in_seconds',
    shapeOf(lambda.PutFunctionEventInvokeConfigCommand, INPUT),
    INPUT,
    [],
  ],
  [
    'a changed domain',
    'ebs_options',
    shapeOf(es.UpdateElasticsearchDomainConfigCommand, INPUT),
    INPUT,
    [...LOGS, 'elasticsearch_version'],
  ],
  [
    'a domain',
    'ebs_options',
    domainStatus,
    OUTPUT,
    [
      ...[...LOGS, 'advanced_security_options.master_user_options', 'arn', 'kibana_endpoint'],
      ...['desired_state', 'rollback_on_disable', 'maintenance_schedule'].map((name) => `auto_tune_options.${name}`),
    ],
  ],
];

test.each(SHAPES)('the names of %s are members of the API', (_, marker, shape, side, byHand) => {
  expect(lacking(marker, shape, side).sort()).toEqual(byHand.toSorted());
});

/** The SDK names SNS's attributes only in the documentation of its types. */
function documentedBySns(): string {
  const folder = join(dirname(require.resolve('@aws-sdk/client-sns')), '../dist-types/models');
  return readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'utf8'))
    .join('');
}

const NAMED: [string, string, string[]][] = [
  ['queue', 'delay_seconds', []],
  ['topic', 'display_name', ['name', 'name_prefix', 'arn']],
  ['subscription', 'raw_message_delivery', ['endpoint_auto_confirms', 'confirmation_timeout_in_minutes', 'arn']],
];

test.each(NAMED)("the names of a %s's attributes are the API's", (kind, marker, byHand) => {
  const known = new Set(kind === 'queue' ? Object.values(QueueAttributeName) : documentedBySns().split(/\W+/));
  const { fields, key } = wireWith(marker);
  expect(Object.keys(fields).filter((name) => !known.has(key(name)) && !byHand.includes(name))).toEqual([]);
});

test('no mapping of names is left unchecked', () => {
  const checked = new Set([...SHAPES, ...NAMED].map(([, marker]) => wireWith(marker)));
  expect(checked.size).toBe(wires.length);
});
