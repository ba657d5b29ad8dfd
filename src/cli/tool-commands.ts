// The everyday commands around plan and apply.
import type { CommandSpec } from './command';
import { STREAM, RUNNING, TARGETING, VARIABLES, flag } from './flags';

export const TOOL_COMMANDS: readonly CommandSpec[] = [
  {
    name: 'refresh',
    summary: 'Record in the state what exists, without asking',
    example: 'refresh -target=module.network',
    flags: [STREAM, ...RUNNING, ...TARGETING],
    load: () => import('./commands/refresh'),
  },
  {
    name: 'get',
    summary: 'Download the modules that the configuration needs',
    example: 'get -update',
    flags: [flag('-update', 'Download the newest versions that fit, even if others are installed.'), ...VARIABLES],
    load: () => import('./commands/get'),
  },
  {
    name: 'fmt',
    operands: '[PATH...]',
    summary: 'Lay out files as Terraform does; the path - means standard input',
    example: 'fmt -check -diff -recursive',
    flags: [
      flag('-check', 'Write nothing, and exit with 3 if a file would change.'),
      flag('-diff', 'Show the changes.'),
      flag('-recursive', 'Take the subfolders too.'),
      flag('-list', 'With =false, do not name the files that change.'),
      flag('-write', 'With =false, leave the files as they are.'),
    ],
    load: () => import('./commands/fmt'),
  },
  {
    name: 'console',
    summary: 'Evaluate expressions against the configuration and the state',
    example: 'console -var-file=prod.tfvars',
    flags: VARIABLES,
    load: () => import('./commands/console'),
  },
  {
    name: 'graph',
    summary: 'Draw which resources depend on which',
    example: 'graph -format=mermaid -plan=saved.plan',
    flags: [
      flag('-format=FORMAT', 'dot, which is the default, or mermaid.'),
      flag('-plan=FILE', 'Draw a saved plan, with its actions as labels and colours.'),
      ...VARIABLES,
    ],
    load: () => import('./commands/graph'),
  },
  {
    name: 'providers',
    operands: '[SUBCOMMAND]',
    summary: 'List the providers that the modules and the state need; see also providers schema',
    example: 'providers',
    flags: VARIABLES,
    load: () => import('./commands/providers'),
  },
  {
    name: 'providers schema',
    summary: 'Describe the types of the providers that the configuration uses',
    example: 'providers schema -json',
    flags: [flag('-json', "Print Terraform's JSON. This flag is required."), ...VARIABLES],
    load: () => import('./commands/providers-schema'),
  },
];
