import { fail, warning } from '../../language/syntax/diagnostics';
import { didYouMean } from '../../language/syntax/suggest';
import { formatNumber } from '../../language/values/number';
import type { Value } from '../../language/values/value';
import { knownJson, named, outputJson } from '../../render/json/values';
import { renderOutputs, valueText } from '../../render/value-text';
import type { Run } from '../command';

function rawText(name: string, value: Value): string {
  if (value.kind === 'string' || value.kind === 'bool') return String(value.value);
  if (value.kind === 'number') return formatNumber(value.value);
  fail(
    'Unsupported value for -raw',
    `-raw prints a string, number or bool, and "${name}" is a ${value.kind}. Use -json.`,
  );
}

export const run: Run = async ({ root, terminal, flags, operands }) => {
  const [name] = operands;
  if (flags.raw && (flags.json || name === undefined))
    fail('Invalid -raw', "-raw takes one output's name, and excludes -json.");
  const { outputs } = await root.inspect();
  if (name === undefined) {
    if (flags.json) return terminal.giveJson(named(outputs, outputJson) ?? {}, 2);
    if (outputs.size > 0) return terminal.say(renderOutputs(outputs));
    return terminal.tell([warning('No outputs', 'The state has no outputs. Declare one, and apply.')]);
  }
  const value =
    outputs.get(name) ??
    fail(
      'No such output',
      `The state has no output "${name}".${didYouMean(name, outputs.keys()) || ' If it is new, apply first.'}`,
    );
  if (flags.raw) terminal.give(rawText(name, value));
  else if (flags.json) terminal.giveJson(knownJson(value));
  else terminal.say(`${valueText(value)}\n`);
};
