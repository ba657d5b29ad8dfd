import {
  CreateStackCommand,
  DeleteStackCommand,
  GetStackPolicyCommand,
  GetTemplateCommand,
  SetStackPolicyCommand,
  UpdateStackCommand,
  type Capability,
  type Stack,
  type UpdateStackInput,
} from '@aws-sdk/client-cloudformation';
import { integer, map, set, string, type Planned } from '../../native/fields';
import type { Notes } from '../../native/resource';
import { byAge } from '../adoption';
import { arnFault } from '../arn';
import type { Aws } from '../context';
import { flag, identifier, text } from '../fields';
import { policy } from '../policy/field';
import { awsResource } from '../resource';
import { DENIED, unless } from '../session/errors';
import { fromTagList, toTagList, type Tags } from '../tags';
import { describeStack, finish, requestToken } from './progress';
import { cloudformation } from './service';
import { overriddenAmong, parameterDefaults, sameTemplate } from './template';

/** What a template can see. */
const INPUTS = ['template_body', 'template_url', 'parameters', 'notification_arns'] as const;
const SENT_IN_UPDATE = [...INPUTS, 'capabilities', 'iam_role_arn', 'tags', 'tags_all'] as const;
const POLICY = ['policy_body', 'policy_url'] as const;

/** How CloudFormation shows a NoEcho parameter. */
const MASK = '****';
// A stack's policy cannot be deleted. This one allows what having none does.
const OPEN_POLICY = '{"Statement":[{"Effect":"Allow","Action":"Update:*","Principal":"*","Resource":"*"}]}';

const schema = {
  name: identifier(),
  template_body: string().optional().computed(['template_url']).equivalentWhen('same template, reworded', sameTemplate),
  template_url: string().optional(),
  // A read leaves out what only the template's defaults set, so a stored key was configured, or set outside.
  parameters: map(string()).default({}),
  capabilities: set(string()).optional(),
  notification_arns: set(string()).optional(),
  iam_role_arn: text().check(arnFault),
  policy_body: policy().optional().computed('fixed').clearable(),
  policy_url: string().optional(),
  disable_rollback: flag().forcesReplacement(),
  on_failure: string().optional().oneOf('DO_NOTHING', 'ROLLBACK', 'DELETE').forcesReplacement(),
  timeout_in_minutes: integer().default(0).forcesReplacement(),
  outputs: map(string()).computed(INPUTS),
};

type Values = Planned<typeof schema>;

/** All of it goes into every update, since a parameter that is left out returns to its default. */
const contents = (values: Values): Omit<UpdateStackInput, 'StackName'> => ({
  ...(values.template_url ? { TemplateURL: values.template_url } : { TemplateBody: values.template_body }),
  Parameters: Object.entries(values.parameters ?? {}).map(([ParameterKey, value]) =>
    value === MASK ? { ParameterKey, UsePreviousValue: true } : { ParameterKey, ParameterValue: value },
  ),
  Capabilities: values.capabilities as Capability[] | undefined,
  NotificationARNs: values.notification_arns?.length ? values.notification_arns : undefined,
  RoleARN: values.iam_role_arn || undefined,
});

/** Names the default that each parameter which was taken out returns to, where the template plainly gives one. */
function withDefaultsFor(before: Record<string, string> = {}, planned: Values): Values {
  const template = planned.template_url ? '' : (planned.template_body ?? '');
  const removed = Object.entries(before).filter(([key]) => !Object.hasOwn(planned.parameters ?? {}, key));
  const defaults = overriddenAmong(removed, template).map((key) => [key, parameterDefaults(template).get(key)]);
  return { ...planned, parameters: { ...Object.fromEntries(defaults), ...planned.parameters } };
}

const policyOf = ({ policy_url, policy_body }: Values): { StackPolicyURL: string } | { StackPolicyBody: string } =>
  policy_url ? { StackPolicyURL: policy_url } : { StackPolicyBody: policy_body || OPEN_POLICY };

const readTemplate = async (StackName: string, aws: Aws): Promise<string> =>
  (await aws.send(new GetTemplateCommand({ StackName, TemplateStage: 'Original' }))).TemplateBody!;

async function readPolicy(StackName: string, aws: Aws, known?: string): Promise<string | undefined> {
  const answer = await unless(DENIED, aws.send(new GetStackPolicyCommand({ StackName })));
  if (answer) return answer.StackPolicyBody;
  const detail = 'cloudformation:GetStackPolicy was refused, so the policy is taken to be as the state has it.';
  aws.warn({ summary: "Cannot tell whether the stack's policy changed", detail, path: ['policy_body'] });
  return known;
}

const parametersOf = ({ Parameters = [] }: Stack): [string, string][] =>
  Parameters.map(({ ParameterKey, ParameterValue }) => [ParameterKey!, ParameterValue ?? '']);

/** Terraform would plan to remove a default that it found in the state, so none is stored. */
function parametersToStore(
  live: Stack,
  template: string,
  known: Record<string, string>,
  { judged }: Notes,
): Record<string, string> {
  const all = parametersOf(live);
  const overridden = overriddenAmong(
    all.filter(([key, value]) => !Object.hasOwn(known, key) && value !== MASK),
    template,
  );
  return Object.fromEntries(
    all.flatMap(([key, value]) => {
      const isKept = Object.hasOwn(known, key) || overridden.includes(key);
      if (isKept && value !== MASK) return [[key, value]];
      const rule = isKept
        ? 'AWS masks a NoEcho parameter, so the stored value stands'
        : "left to the template's default";
      judged?.push({ path: ['parameters', key], rule });
      return isKept ? [[key, known[key]!]] : [];
    }),
  );
}

/** An update replaces all tags, so it must repeat those that are not ours to manage. */
async function foreignTags(id: string, managed: Tags, aws: Aws): Promise<Tags> {
  const { Tags = [] } = (await describeStack(id, aws)) ?? {};
  return fromTagList(Tags.filter(({ Key }) => !Object.hasOwn(managed, Key!) && !Key!.startsWith('aws:')));
}

export const stack = awsResource({
  service: cloudformation,
  schema,
  timeouts: { create: '30m', update: '30m', delete: '30m' },
  atMostOneOf: [['template_body', 'template_url'], POLICY],
  tags: {},
  plan(draft, aws) {
    const role = draft.prior?.iam_role_arn;
    if (!role || draft.planned.iam_role_arn !== '') return;
    draft.set({ iam_role_arn: role });
    const detail = 'CloudFormation cannot take a role off a stack. Set iam_role_arn, or replace the stack.';
    aws.warn({ summary: 'The stack keeps its role', detail });
  },
  async create(planned, aws, operation) {
    const command = new CreateStackCommand({
      ...contents(planned),
      ...((planned.policy_body || planned.policy_url) && policyOf(planned)),
      ...(Object.keys(planned.parameters ?? {}).length === 0 && { Parameters: undefined }),
      StackName: planned.name,
      DisableRollback: planned.disable_rollback || undefined,
      OnFailure: planned.on_failure,
      TimeoutInMinutes: planned.timeout_in_minutes || undefined,
      Tags: toTagList(planned.tags_all),
      ClientRequestToken: requestToken(operation),
    });
    const id = (await aws.send(command)).StackId!;
    await operation.save({ id });
    await finish('CREATE', id, operation, aws);
    return { id };
  },
  // Capabilities and the rules for rollback are said of one operation, so what AWS shows of them is no drift.
  async read({ id, parameters: known = {}, policy_body }, aws, notes) {
    const live = await describeStack(id, aws);
    if (!live || live.StackStatus === 'DELETE_COMPLETE') return undefined;
    const [template_body, document] = await Promise.all([
      readTemplate(id, aws),
      policy_body && readPolicy(id, aws, policy_body),
    ]);

    return {
      name: live.StackName,
      template_body,
      parameters: parametersToStore(live, template_body, known, notes),
      notification_arns: live.NotificationARNs,
      iam_role_arn: live.RoleARN,
      policy_body: document,
      outputs: Object.fromEntries((live.Outputs ?? []).map((each) => [each.OutputKey!, each.OutputValue ?? ''])),
      tags_all: fromTagList(live.Tags),
    };
  },
  async update(planned, { id, tags, tags_all = {}, parameters }, aws, operation) {
    const { changed, save, step } = operation;
    const changesTags = changed('tags_all');
    // They have been recorded as planned, but take effect only with the rest.
    if (changesTags) await save({ tags, tags_all });
    await step(SENT_IN_UPDATE, async () => {
      const allTags = changesTags && { ...(await foreignTags(id, tags_all, aws)), ...planned.tags_all };
      const command = new UpdateStackCommand({
        ...contents(withDefaultsFor(parameters, planned)),
        ...(changed('notification_arns') && { NotificationARNs: planned.notification_arns ?? [] }),
        ...(changed(...POLICY) && policyOf(planned)),
        ...(allTags && { Tags: toTagList(allTags) ?? [] }),
        StackName: id,
        ClientRequestToken: requestToken(operation),
      });
      const sending = aws.retry({ ValidationError: /_IN_PROGRESS state/ }, () => aws.send(command), aws.timeout);
      const started = await unless({ ValidationError: /No updates are to be performed/ }, sending);
      if (started) await finish('UPDATE', id, operation, aws);
    });
    await step(POLICY, () => aws.send(new SetStackPolicyCommand({ StackName: id, ...policyOf(planned) })));
  },
  async delete({ id }, aws, operation) {
    await aws.send(new DeleteStackCommand({ StackName: id, ClientRequestToken: requestToken(operation) }));
    await finish('DELETE', id, operation, aws);
  },
  async import(StackName, aws) {
    const live = await describeStack(StackName, aws);
    if (!live) return {};
    const defaults = parameterDefaults(await readTemplate(StackName, aws));
    return {
      id: live.StackId,
      parameters: Object.fromEntries(parametersOf(live).filter(([key, value]) => value !== defaults.get(key))),
      capabilities: live.Capabilities,
      disable_rollback: live.DisableRollback,
      timeout_in_minutes: live.TimeoutInMinutes,
      policy_body: await readPolicy(StackName, aws),
    };
  },
  async adopt({ name }, aws, intent) {
    const live = await describeStack(name, aws);
    if (!live) return 'absent';
    const found = byAge(live.CreationTime, intent, { id: live.StackId! });
    // A stack that has rolled back must not pass for one that was made.
    if (typeof found === 'object') await finish('CREATE', found.id, intent, aws);
    return found;
  },
});
