import { block, blocks, bool, integer, list, map, set, string } from '../../native/fields';
import { arnFault } from '../arn';
import { fixed, flag, text } from '../fields';
import { instant, json } from '../text-fields';
import { TIME, namesOf, wire } from '../wire';

const kafka = block({
  consumer_group_id: string().optional().computed('fixed').forcesReplacement(),
  schema_registry_config: block({
    event_record_format: text().oneOf('JSON', 'SOURCE'),
    schema_registry_uri: text(),
    access_config: blocks({ type: text(), uri: text() }, 'set'),
    schema_validation_config: blocks({ attribute: text().oneOf('KEY', 'VALUE') }, 'set'),
  }),
}).computed('fixed');

const mapValues = <A, B>(entries: Record<string, A>, change: (value: A) => B): Record<string, B> =>
  Object.fromEntries(Object.entries(entries).map(([key, value]) => [key, change(value)]));

const sortedServers = (endpoints: Record<string, string>): string =>
  JSON.stringify(mapValues(endpoints, (servers) => servers.split(',').sort()));

/** What only a create sends. */
const source = {
  event_source_arn: text().check(arnFault).forcesReplacement(),
  self_managed_event_source: block({
    endpoints: map(string())
      .required()
      .equivalentWhen('same servers, in another order', (a, b) => sortedServers(a) === sortedServers(b)),
  }).forcesReplacement(),
  queues: list(string()).optional().forcesReplacement(),
  topics: set(string()).optional().forcesReplacement(),
  starting_position: text().oneOf('TRIM_HORIZON', 'LATEST', 'AT_TIMESTAMP').forcesReplacement(),
  starting_position_timestamp: instant().default('').forcesReplacement(),
};

const settings = {
  // Its default depends on the source, so the type's own plan gives it.
  batch_size: integer().optional().computed('fixed').between(1, 10000),
  bisect_batch_on_function_error: flag(),
  function_response_types: set(string()).optional(),
  kms_key_arn: text().check(arnFault),
  maximum_batching_window_in_seconds: integer().default(0).between(0, 300),
  maximum_record_age_in_seconds: integer().default(-1).computed('fixed').clearable().between(-1, 604800),
  maximum_retry_attempts: integer().default(-1).computed('fixed').clearable().between(-1, 10000),
  parallelization_factor: integer().default(1).computed('fixed').clearable().between(1, 10),
  tumbling_window_in_seconds: integer().default(0).between(0, 900),
  amazon_managed_kafka_event_source_config: kafka,
  self_managed_kafka_event_source_config: kafka,
  destination_config: block({ on_failure: block({ destination_arn: string().required().check(arnFault) }) }),
  document_db_event_source_config: block({
    database_name: string().required(),
    collection_name: text(),
    full_document: string().oneOf('UpdateLookup', 'Default').default('Default'),
  }),
  filter_criteria: block({ filter: blocks({ pattern: json().default('') }, 'set') }),
  metrics_config: block({ metrics: set(string()).required() }),
  provisioned_poller_config: block({
    minimum_pollers: integer().optional().computed('fixed'),
    maximum_pollers: integer().optional().computed('fixed'),
    poller_group_name: string().default('').computed('fixed').clearable(),
  }),
  scaling_config: block({ maximum_concurrency: integer().optional() }),
  source_access_configuration: blocks({ type: string().required(), uri: string().required() }, 'set'),
};

export const SOURCE = namesOf(source);
export const SETTINGS = namesOf(settings);
export const UPDATABLE = ['function_name', 'enabled', ...SETTINGS] as const;

export const mappingSchema = {
  ...source,
  ...settings,
  function_name: string()
    .required()
    .equivalentWhen('same function, by name and by ARN', (a, b, { function_arn: arn }) =>
      [a, b].every((name) => `:${String(arn)}`.endsWith(name.includes('function:') ? `:${name}` : `:function:${name}`)),
    ),
  enabled: bool().default(true),
  arn: fixed(),
  uuid: fixed(),
  function_arn: string().computed(['function_name']),
  state: string().computed(['enabled']),
  state_transition_reason: string().computed(UPDATABLE),
  last_modified: string().computed(UPDATABLE),
  last_processing_result: string().computed(UPDATABLE),
};

export const mappingApi = wire(
  mappingSchema,
  {
    kms: 'KMS',
    db: 'DB',
    uri: 'URI',
    uuid: 'UUID',
    destination_arn: 'Destination',
    filter: 'Filters',
    filter_criteria: 'FilterCriteria',
    access_config: 'AccessConfigs',
    schema_validation_config: 'SchemaValidationConfigs',
    source_access_configuration: 'SourceAccessConfigurations',
  },
  {
    starting_position_timestamp: TIME,
    last_modified: TIME,
    endpoints: {
      write: (endpoints: Record<string, string>) => mapValues(endpoints, (servers) => servers.split(',')),
      read: (endpoints: Record<string, string[]>) => mapValues(endpoints, (servers) => servers.join(',')),
    },
  },
);
