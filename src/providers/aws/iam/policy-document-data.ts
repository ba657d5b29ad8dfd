import { crc32 } from 'node:zlib';
import { compareText } from '../../../language/values/order';
import { blocks, list, set, string, type Planned } from '../../native/fields';
import { ProviderError } from '../../provider';
import { awsDataSource } from '../data-source';
import {
  descending,
  mergeDocuments,
  printPolicy,
  type PolicyDocument,
  type Principal,
  type Statement,
} from '../policy/compose';
import { ShapeError, readPolicyText } from '../policy/source';

const texts = set(string()).optional();
const principals = blocks({ type: string().required(), identifiers: set(string()).required() }, 'set');
const statementFields = {
  sid: string().default(''),
  effect: string().oneOf('Allow', 'Deny').default('Allow'),
  actions: texts,
  not_actions: texts,
  resources: texts,
  not_resources: texts,
  principals,
  not_principals: principals,
  condition: blocks(
    { test: string().required(), variable: string().required(), values: list(string()).required() },
    'set',
  ),
};
type StatementBlock = Planned<typeof statementFields>;

const result = string()
  .computed()
  .derivedFrom('statement', 'policy_id', 'source_policy_documents', 'override_policy_documents');

/** The official provider walks a set in the text order of its elements' checksums, and that order shows in the JSON. */
function inChecksumOrder<T>(items: readonly T[], summary: (item: T) => string): T[] {
  const keyed = items.map((item) => [String(crc32(summary(item))), item] as const);
  return keyed.sort(([a], [b]) => compareText(a, b)).map(([, item]) => item);
}

const ended = (text: string | undefined): string => `${text ?? ''};`;

function statementFrom(given: StatementBlock, version: string): Statement {
  function withVariables(text = ''): string {
    if (version !== '2008-10-17' || !text.includes('&{')) return text.replaceAll('&{', '${');
    throw new ProviderError('Invalid policy', 'A policy variable, &{...}, needs version = "2012-10-17".', ['version']);
  }
  function oneOrMany(items: readonly string[] = [], change = (text: string) => text): string | string[] | undefined {
    const sorted = descending(items.filter((item) => item !== undefined)).map((item) => change(item));
    return sorted.length > 1 ? sorted : sorted[0];
  }
  const principalsFrom = (all: StatementBlock['principals']): Principal[] =>
    inChecksumOrder(
      all,
      ({ type, identifiers }) =>
        `identifiers:{${inChecksumOrder(identifiers, ended).map(ended).join('')}};type:${type};`,
    ).map(({ type, identifiers }) => ({ type, identifiers: oneOrMany(identifiers, withVariables) ?? [] }));
  const conditions = inChecksumOrder(
    given.condition,
    ({ test, values, variable }) => `test:${test};values:(${values.map(ended).join('')});variable:${variable};`,
  );
  return {
    Sid: given.sid,
    Effect: given.effect,
    Action: oneOrMany(given.actions),
    NotAction: oneOrMany(given.not_actions),
    Resource: oneOrMany(given.resources, withVariables),
    NotResource: oneOrMany(given.not_resources, withVariables),
    Principal: principalsFrom(given.principals),
    NotPrincipal: principalsFrom(given.not_principals),
    Condition: conditions.map((each) => ({ ...each, values: each.values.map((value) => withVariables(value)) })),
  };
}

function documentsIn(argument: string, given: readonly string[] = []): PolicyDocument[] {
  return given.flatMap((text, index) => {
    try {
      return text ? readPolicyText(text) : [];
    } catch (error) {
      if (!(error instanceof ShapeError)) throw error;
      const detail = `${argument}[${index}] is not a policy: ${error.message}.`;
      throw new ProviderError('Invalid policy', detail, [argument, index]);
    }
  });
}

function requireDistinctSids(statements: readonly Statement[], argument: string): void {
  const sids = statements.map(({ Sid }) => Sid).filter(Boolean);
  const repeated = sids.find((sid, index) => sids.indexOf(sid) < index);
  if (!repeated) return;
  const detail = `Two statements have the Sid "${repeated}". Rename one, or give it a document of its own in override_policy_documents.`;
  throw new ProviderError('Duplicate Sid', detail, [argument]);
}

export const policyDocumentData = awsDataSource({
  kind: 'pure',
  schema: {
    version: string().oneOf('2008-10-17', '2012-10-17').default('2012-10-17'),
    policy_id: string().optional(),
    statement: blocks(statementFields),
    source_policy_documents: list(string()).optional(),
    override_policy_documents: list(string()).optional(),
    source_json: string().unsupported(),
    override_json: string().unsupported(),
    id: result,
    json: result,
    minified_json: result,
  },
  read(config) {
    const sources = documentsIn('source_policy_documents', config.source_policy_documents);
    const overrides = documentsIn('override_policy_documents', config.override_policy_documents);
    const Statement = config.statement.map((each) => statementFrom(each, config.version));
    const inherited = sources.flatMap((source) => source.Statement);
    requireDistinctSids(inherited, 'source_policy_documents');
    requireDistinctSids(Statement, 'statement');
    for (const override of overrides) requireDistinctSids(override.Statement, 'override_policy_documents');
    const own = { Version: config.version, Id: config.policy_id, Statement };
    const merged = [...sources, own, ...overrides].reduce(mergeDocuments, { Statement: [] });
    const json = printPolicy(merged, 2);
    return { id: String(crc32(json)), json, minified_json: printPolicy(merged, 0) };
  },
});
