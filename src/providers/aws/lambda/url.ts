import {
  CreateFunctionUrlConfigCommand,
  DeleteFunctionUrlConfigCommand,
  GetFunctionUrlConfigCommand,
  UpdateFunctionUrlConfigCommand,
} from '@aws-sdk/client-lambda';
import { block, integer, set, string } from '../../native/fields';
import type { Aws } from '../context';
import { fixed, flag } from '../fields';
import { awsResource } from '../resource';
import { DENIED, unless } from '../session/errors';
import { wire } from '../wire';
import { BUSY, importTarget, targetFields, targetRequest, type Target } from './belonging';
import { lambda } from './service';
import { addStatement } from './statements';

const texts = set(string()).optional();

const schema = {
  ...targetFields,
  authorization_type: string().required().oneOf('NONE', 'AWS_IAM'),
  invoke_mode: string().oneOf('BUFFERED', 'RESPONSE_STREAM').default('BUFFERED'),
  cors: block({
    allow_credentials: flag(),
    allow_headers: texts,
    allow_methods: texts,
    allow_origins: texts,
    expose_headers: texts,
    max_age: integer().default(0).between(0, 86400),
  }),
  function_arn: fixed(),
  function_url: fixed(),
  url_id: fixed(),
};

const SETTINGS = ['authorization_type', 'invoke_mode', 'cors'] as const;
const api = wire(schema, { authorization_type: 'AuthType' });

const PUBLIC_STATEMENTS = [
  { StatementId: 'FunctionURLAllowPublicAccess', Action: 'lambda:InvokeFunctionUrl', FunctionUrlAuthType: 'NONE' },
  { StatementId: 'FunctionURLAllowInvokeAction', Action: 'lambda:InvokeFunction', InvokedViaFunctionUrl: true },
] as const;

/** They are never removed: a permission resource may own them, and without an open URL they admit nobody. */
async function allowEveryone(target: Target, aws: Aws): Promise<void> {
  for (const statement of PUBLIC_STATEMENTS) {
    await unless({ ResourceConflict: /already exists/ }, addStatement(target, { ...statement, Principal: '*' }, aws));
  }
}

/** The official provider adds the permissions only in a create, so an update must do without the right to. */
async function tryToAllowEveryone(target: Target, aws: Aws): Promise<void> {
  const allowing = allowEveryone(target, aws).then(() => true);
  if (await unless(DENIED, allowing)) return;
  const detail = 'lambda:AddPermission was refused. The URL admits nobody until the function has a public permission.';
  aws.warn({ summary: 'The URL may not be open', detail, path: ['authorization_type'] });
}

const idOf = ({ function_name, qualifier }: Target): string => [function_name, qualifier].filter(Boolean).join('/');

export const functionUrl = awsResource({
  service: lambda,
  schema,
  timeouts: { create: '10m' },
  async create(planned, aws) {
    const AuthType = planned.authorization_type;
    // They come first: no read would tell that a URL which was cut short lacks them.
    if (AuthType === 'NONE') await allowEveryone(planned, aws);
    const request = { ...targetRequest(planned), ...api.request(planned, SETTINGS), AuthType };
    await aws.send(new CreateFunctionUrlConfigCommand(request), { retry: BUSY, retryFor: aws.timeout });
    return { id: idOf(planned) };
  },
  async read(prior, aws) {
    const live = await aws.send(new GetFunctionUrlConfigCommand(targetRequest(prior)));
    return {
      ...api.attributes(live, [...SETTINGS, 'function_arn', 'function_url']),
      url_id: new URL(live.FunctionUrl!).hostname.split('.')[0],
    };
  },
  async update(planned, prior, aws, { changed }) {
    const names = SETTINGS.filter((name) => changed(name));
    if (names.length === 0) return;
    if (changed('authorization_type') && planned.authorization_type === 'NONE') await tryToAllowEveryone(prior, aws);
    const cleared = changed('cors') && !planned.cors && { Cors: {} };
    const request = { ...targetRequest(prior), ...api.request(planned, names), ...cleared };
    await aws.send(new UpdateFunctionUrlConfigCommand(request), { retry: BUSY });
  },
  delete: (prior, aws) => aws.send(new DeleteFunctionUrlConfigCommand(targetRequest(prior)), { retry: BUSY }),
  import: importTarget,
  async occupant(planned, aws) {
    const { AuthType } = await aws.send(new GetFunctionUrlConfigCommand(targetRequest(planned)));
    return { id: idOf(planned), differs: AuthType !== planned.authorization_type };
  },
});
