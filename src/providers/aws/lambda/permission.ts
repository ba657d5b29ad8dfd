import { bool, string } from '../../native/fields';
import { importParts } from '../../native/import-id';
import { arnFault } from '../arn';
import { identifier } from '../fields';
import { nameFields } from '../naming';
import { awsResource } from '../resource';
import { importTarget, targetFields } from './belonging';
import { lambda } from './service';
import { addStatement, findStatement, removeStatement } from './statements';

const sid = nameFields(100, (text) =>
  /^[\w.-]+$/.test(text) ? undefined : 'must be letters, digits, "_", "." or "-"',
);
const condition = string().optional().forcesReplacement();
const accountOf = (principal: string): string => principal.replace(/^arn:[^:]+:iam::(\d{12}):root$/, '$1');

export const permission = awsResource({
  service: lambda,
  schema: {
    ...targetFields,
    statement_id: sid.name,
    statement_id_prefix: sid.name_prefix,
    action: identifier(),
    principal: identifier().equivalentWhen(
      'same account, by ID and by ARN',
      (a, b) => accountOf(a) === b || a === accountOf(b),
    ),
    source_arn: condition.check(arnFault),
    source_account: condition.check((id) => (/^(\d{12})?$/.test(id) ? undefined : 'must be an account ID')),
    principal_org_id: condition,
    event_source_token: condition,
    function_url_auth_type: condition.oneOf('NONE', 'AWS_IAM'),
    invoked_via_function_url: bool().optional().forcesReplacement(),
  },
  naming: { argument: 'statement_id' },
  async create(planned, aws) {
    const statement = {
      StatementId: planned.statement_id,
      Action: planned.action,
      Principal: planned.principal,
      SourceArn: planned.source_arn || undefined,
      SourceAccount: planned.source_account || undefined,
      PrincipalOrgID: planned.principal_org_id || undefined,
      EventSourceToken: planned.event_source_token || undefined,
      FunctionUrlAuthType: planned.function_url_auth_type,
      InvokedViaFunctionUrl: planned.invoked_via_function_url || undefined,
    };
    await addStatement(planned, statement, aws);
    return { id: planned.statement_id };
  },
  async read(prior, aws) {
    const statement = await findStatement(prior, prior.id, aws);
    if (!statement) return undefined;
    const { Principal, Condition: { StringEquals = {}, ArnLike = {}, Bool = {} } = {} } = statement;
    return {
      statement_id: statement.Sid,
      action: statement.Action,
      principal: typeof Principal === 'string' ? Principal : (Principal.AWS ?? Principal.Service),
      source_arn: ArnLike['AWS:SourceArn'],
      source_account: StringEquals['AWS:SourceAccount'],
      principal_org_id: StringEquals['aws:PrincipalOrgID'],
      event_source_token: StringEquals['lambda:EventSourceToken'],
      function_url_auth_type: StringEquals['lambda:FunctionUrlAuthType'],
      invoked_via_function_url: Bool['lambda:InvokedViaFunctionUrl'] === 'true',
    };
  },
  delete: (prior, aws) => removeStatement(prior, prior.id, aws),
  import(given) {
    const [target, id] = importParts(given, /^([^/]+)\/([^/]+)$/, 'FUNCTION_NAME[:QUALIFIER]/STATEMENT_ID');
    return { ...importTarget(target!), id };
  },
  async occupant(planned, aws) {
    const { function_name, qualifier, statement_id: id } = planned;
    const live = await findStatement(planned, id, aws);
    const importId = `${[function_name, qualifier].filter(Boolean).join(':')}/${id}`;
    return live && { id, importId, differs: live.Action !== planned.action };
  },
});
