// The commands. Each one's code is loaded only when it is run.
import type { CommandSpec } from './command';
import {
  CONCISE,
  flag,
  INPUT,
  PLAN_FORMAT,
  PLANNING,
  repeated,
  RUNNING,
  SELECTING,
  STREAM,
  TARGETING,
  VARIABLES,
} from './flags';
import { BACKEND_SETUP, STATE_COMMANDS } from './state-commands';
import { TOOL_COMMANDS } from './tool-commands';

const AUTO_APPROVE = flag('-auto-approve', 'Do not ask first.');
const JSON_OUTPUT = flag('-json', "Print Terraform's JSON, with the values of secrets.");

/** Terraform's commands that tsiac does not have. */
export const LACKING_COMMANDS = [
  'login',
  'logout',
  'metadata',
  'modules',
  'providers lock',
  'providers mirror',
  'query',
  'stacks',
  'state identities',
  'state replace-provider',
  'test',
];

export const COMMANDS: readonly CommandSpec[] = [
  {
    name: 'init',
    summary: 'Download the modules and providers that are needed, and set up the backend',
    example: 'init -upgrade',
    flags: [
      flag('-upgrade', 'Download the newest versions that fit, even if others are installed.'),
      ...BACKEND_SETUP,
      flag('-lockfile=MODE', 'With readonly, fail if .terraform.lock.hcl would change.'),
      repeated('-plugin-dir=DIR', 'Take provider binaries only from here.', 'pluginDir'),
      flag('-get', 'With =false, download no module.'),
      ...VARIABLES,
      INPUT,
    ],
    load: () => import('./commands/init'),
  },
  {
    name: 'validate',
    summary: 'Check the configuration, without state or credentials',
    example: 'validate -json',
    flags: [
      flag('-json', "Print the result as Terraform's JSON."),
      flag('-no-tests', 'Leave test files unchecked, which tsiac always does.'),
      ...VARIABLES,
    ],
    load: () => import('./commands/validate'),
  },
  {
    name: 'plan',
    summary: 'Show what an apply would change, and why',
    example: 'plan -out=saved.plan -detailed-exitcode',
    flags: [
      flag('-out=FILE', 'Save the plan, for apply.'),
      flag('-generate-config-out=FILE', 'Write resource blocks for the import blocks that lack one, to a new file.'),
      flag('-generate-moved-out=FILE', 'Write the moved blocks that the plan offers, to a new file.'),
      STREAM,
      CONCISE,
      PLAN_FORMAT,
      flag('-detailed-exitcode', 'Exit with 0 if there is nothing to do, 2 if there is, and 1 on an error.'),
      ...PLANNING,
    ],
    load: () => import('./commands/plan'),
  },
  {
    name: 'apply',
    operands: '[PLAN_FILE]',
    summary: 'Make the changes',
    example: 'apply -var region=eu-west-1',
    flags: [
      AUTO_APPROVE,
      STREAM,
      CONCISE,
      flag('-verify', 'Plan again afterwards, and exit with 2 if anything would still change.'),
      ...PLANNING,
    ],
    load: () => import('./commands/apply'),
  },
  {
    name: 'destroy',
    summary: 'Destroy all that the state holds',
    example: 'destroy -target=aws_lambda_function.mailer',
    flags: [AUTO_APPROVE, STREAM, CONCISE, ...RUNNING, ...SELECTING],
    load: () => import('./commands/destroy'),
  },
  {
    name: 'why',
    operands: '<ADDRESS>',
    summary: 'Trace a change to its root cause, or show why there is none',
    example: 'why aws_lambda_function.mailer',
    flags: PLANNING,
    load: () => import('./commands/why'),
  },
  {
    name: 'drift',
    summary: 'Report what has changed outside tsiac since the last apply, and exit with 2 if anything has',
    example: 'drift -format=markdown',
    flags: [flag('-json', 'Print the findings as JSON, without secrets.'), PLAN_FORMAT, ...RUNNING, ...TARGETING],
    load: () => import('./commands/drift'),
  },
  {
    name: 'show',
    operands: '[FILE]',
    summary: 'Show the state, a state file or a saved plan',
    example: 'show -json saved.plan',
    flags: [JSON_OUTPUT, CONCISE, PLAN_FORMAT, ...VARIABLES],
    load: () => import('./commands/show'),
  },
  {
    name: 'output',
    operands: '[NAME]',
    summary: 'Show the outputs in the state',
    example: 'output -raw url',
    flags: [JSON_OUTPUT, flag('-raw', 'Print one string, number or bool as it is, even if secret.'), ...VARIABLES],
    load: () => import('./commands/output'),
  },
  {
    name: 'import',
    operands: '<ADDRESS> <ID>',
    summary: 'Take an existing object into the state',
    example: 'import aws_iam_role.app app',
    flags: RUNNING,
    load: () => import('./commands/import'),
  },
  {
    name: 'accept',
    operands: '<ADDRESS>',
    summary: 'Quiet a difference that comes back after each apply, or drift that no block covers',
    example: 'accept aws_iam_role.app',
    flags: [flag('-undo', 'Take back what was accepted.'), ...RUNNING],
    load: () => import('./commands/accept'),
  },
  {
    name: 'settle',
    operands: '<ADDRESS> [ID]',
    summary: 'Say what an unanswered create made: the object with this ID, or nothing',
    example: 'settle aws_vpc.main vpc-0a1b2c3d',
    flags: RUNNING,
    load: () => import('./commands/settle'),
  },
  ...STATE_COMMANDS,
  ...TOOL_COMMANDS,
  {
    name: 'completion',
    operands: '<SHELL>',
    summary: 'Print a completion script for bash, zsh or fish',
    example: 'completion fish > ~/.config/fish/completions/tsiac.fish',
    flags: [],
    load: async () => ({ run: (await import('./commands/completion')).completing(COMMANDS) }),
  },
  {
    name: 'version',
    summary: 'Show the version',
    example: 'version -json',
    flags: [flag('-json', "Print Terraform's JSON.")],
    load: () => import('./commands/version'),
  },
];
