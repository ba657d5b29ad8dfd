// The command that takes up an apply which has stopped, fit to be pasted into a shell.
import { relative } from 'node:path';
import { quote } from 'shlex';
import type { InputFlag } from '../config/inputs';
import type { Outcomes } from '../engine/apply/outcomes';
import type { Plan } from '../engine/plan/plan';
import { deepMarks } from '../language/values/value';
import { harmless } from '../render/look';
import { targetIn } from '../roots/plan-options';
import { formatTarget } from '../state/address';
import type { Invocation } from './command';
import type { Flags } from './flags';

/** Unquoted, so that a shell refuses the command until the value is filled in. */
const BLANK = '<value>';

export function nextCommand(
  { spec, flags, operands: [planFile], root }: Invocation,
  plan: Plan,
  outcomes: Outcomes,
): { command: string; caveat: string } {
  const { secrets, workdir } = root;
  let hasBlank = false;
  function word(lead: string, text: string, isSecret: boolean): string {
    if (!isSecret && harmless(text) === text) return lead + quote(text);
    hasBlank = true;
    return lead + BLANK;
  }
  function input({ kind, text }: InputFlag): string {
    if (kind === 'file') return `-var-file=${quote(text)}`;
    const name = text.slice(0, text.indexOf('='));
    const value = plan.variables.get(name);
    const given = text.slice(name.length + 1);
    return word(
      `-var=${quote(name)}=`,
      given,
      !value || deepMarks(value) !== 0 || secrets.maskOutside(given) !== given,
    );
  }
  const created = new Set(outcomes.with('finished').flatMap((step) => (step.action === 'create' ? step.subject : [])));
  function wordsFor(usage: string): string[] {
    const name = usage.split('=')[0]!;
    if (name.startsWith('-var')) return name === '-var' ? (flags.inputs ?? []).map(input) : [];
    const given = flags[name.slice(1).replace(/-(.)/g, (_, first: string) => first.toUpperCase()) as keyof Flags];
    if (typeof given === 'boolean') return [given ? name : `${name}=false`];
    if (!Array.isArray(given)) return given === undefined ? [] : [`${name}=${quote(String(given))}`];
    // What has been replaced must not be replaced again.
    const addresses = given.map((each: string) => formatTarget(targetIn(each)));
    return addresses
      .filter((address) => name !== '-replace' || !created.has(address))
      .map((address) => word(`${name}=`, address, secrets.maskKeys(address) !== address));
  }

  const folder = relative(workdir.startFolder, workdir.folder);
  // A saved plan applies once, and does not keep the flags that it was made with.
  const usages = spec.flags
    .map(({ usage }) => usage)
    .filter((usage) => planFile === undefined || !['-auto-approve', '-verify'].includes(usage));
  const words = [
    'tsiac',
    ...(folder ? [`-chdir=${quote(folder)}`] : []),
    ...(planFile === undefined ? [spec.name] : ['plan', `-out=${quote(planFile)}`]),
    ...(planFile === undefined || plan.mode === 'normal' ? [] : [`-${plan.mode}`]),
    ...usages.flatMap(wordsFor),
    ...(flags.color === false ? ['-no-color'] : []),
  ];
  const caveats = [
    planFile === undefined ? '' : ', with the flags that the saved plan was made with',
    hasBlank ? `, with ${BLANK} filled in` : '',
  ];
  return { command: words.join(' '), caveat: caveats.join('') };
}
