// The commands that look after the state, its backend and its workspaces.
import type { CommandSpec } from './command';
import { LOCKING, VARIABLES, flag, repeated, type Flag } from './flags';

/** For init. */
export const BACKEND_SETUP: readonly Flag[] = [
  flag('-backend', 'With =false, leave the backend alone.'),
  repeated('-backend-config=SETTING', 'Add to the backend block: NAME=VALUE, or a file of settings.', 'backendConfig'),
  flag('-migrate-state', 'Copy the states of all workspaces to a backend that has changed.'),
  flag('-force-copy', 'Like -migrate-state, without asking.'),
  flag('-reconfigure', 'Use the backend as it is now configured, and copy nothing.'),
  ...LOCKING,
];

const EDITING = [...VARIABLES, ...LOCKING];
const DRY_RUN = flag('-dry-run', 'Only show what would be done.');
const ALLOW_MISSING = flag('-allow-missing', 'Succeed even if the state has no such instance.');

export const STATE_COMMANDS: readonly CommandSpec[] = [
  {
    name: 'state list',
    operands: '[ADDRESS...]',
    summary: 'List the instances in the state',
    example: 'state list module.network',
    flags: [flag('-id=ID', 'List only those with this ID.'), ...VARIABLES],
    load: () => import('./commands/state-list'),
  },
  {
    name: 'state show',
    operands: '<ADDRESS>',
    summary: 'Show one instance in the state',
    example: `state show 'aws_iam_role.app["web"]'`,
    flags: VARIABLES,
    load: () => import('./commands/state-show'),
  },
  {
    name: 'state mv',
    operands: '<FROM> <TO>',
    summary: 'Give a resource, an instance or a module another address',
    example: 'state mv aws_iam_role.app module.app.aws_iam_role.this',
    flags: [DRY_RUN, ...EDITING],
    load: () => import('./commands/state-mv'),
  },
  {
    name: 'state rm',
    operands: '<ADDRESS...>',
    summary: 'Forget objects, without destroying them',
    example: 'state rm -dry-run module.legacy',
    flags: [DRY_RUN, ...EDITING],
    load: () => import('./commands/state-rm'),
  },
  {
    name: 'state pull',
    summary: 'Print the state, decrypted and with its secrets',
    example: 'state pull > copy.tfstate',
    flags: VARIABLES,
    load: () => import('./commands/state-pull'),
  },
  {
    name: 'state push',
    operands: '<FILE>',
    summary: 'Replace the state with a file, or with standard input for -',
    example: 'state push errored.tfstate',
    flags: [flag('-force', 'Even if the state is newer, unrelated or damaged.'), ...EDITING],
    load: () => import('./commands/state-push'),
  },
  {
    name: 'taint',
    operands: '<ADDRESS>',
    summary: 'Have the next apply replace an instance',
    example: 'taint aws_lambda_function.mailer',
    flags: [ALLOW_MISSING, ...EDITING],
    load: () => import('./commands/taint'),
  },
  {
    name: 'untaint',
    operands: '<ADDRESS>',
    summary: 'Keep an instance that is tainted',
    example: 'untaint aws_lambda_function.mailer',
    flags: [ALLOW_MISSING, ...EDITING],
    load: () => import('./commands/untaint'),
  },
  {
    name: 'workspace list',
    summary: 'List the workspaces',
    example: 'workspace list',
    flags: VARIABLES,
    load: () => import('./commands/workspace-list'),
  },
  {
    name: 'workspace show',
    summary: 'Print the name of the selected workspace',
    example: 'workspace show',
    flags: [],
    load: () => import('./commands/workspace-show'),
  },
  {
    name: 'workspace new',
    operands: '<NAME>',
    summary: 'Create a workspace, and select it',
    example: 'workspace new staging',
    flags: EDITING,
    load: () => import('./commands/workspace-new'),
  },
  {
    name: 'workspace select',
    operands: '<NAME>',
    summary: 'Select a workspace',
    example: 'workspace select -or-create staging',
    flags: [flag('-or-create', 'Create it if it does not exist.'), ...EDITING],
    load: () => import('./commands/workspace-select'),
  },
  {
    name: 'workspace delete',
    operands: '<NAME>',
    summary: 'Delete a workspace and its state',
    example: 'workspace delete staging',
    flags: [flag('-force', 'Even if it holds resources, which are then forgotten.'), ...EDITING],
    load: () => import('./commands/workspace-delete'),
  },
  {
    name: 'force-unlock',
    operands: '<LOCK_ID>',
    summary: 'Remove a lock that its holder left behind',
    example: 'force-unlock 6f1c2a9e-0b7d-4c55-9d0e-3a8f4b1e7c22',
    flags: [flag('-force', 'Do not ask first.'), ...VARIABLES],
    load: () => import('./commands/force-unlock'),
  },
];

export const GROUPS: Readonly<Record<string, string>> = {
  state: 'Look at the state, or edit it',
  workspace: 'Keep several states for one configuration',
};
