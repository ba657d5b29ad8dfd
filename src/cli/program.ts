// Reads a command line as Terraform's, and hands it to commander.
import { Command, Option } from 'commander';
import { COMMANDS } from './catalogue';
import { type Choice, type CommandSpec, GROUPS } from './command';
import { NO_COLOR, type Flag } from './flags';
import { LACKING_COMMANDS, LACKING_FLAGS } from './lacking';

const partsOf = ({ usage }: Flag): [name: string, value: string | undefined] => {
  const [, name, value] = /^-([^=]+)(?:=(.+))?$/.exec(usage)!;
  return [name!, value];
};

/** Gives each flag two dashes, and turns a switch's `=false` into commander's `--no-` form. */
function inCommanderForm(words: readonly string[], flags: readonly Flag[]): string[] {
  const takesValue = new Map(flags.map(partsOf).map(([name, value]) => [name, value !== undefined]));
  const result: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at]!;
    if (word === '--') return [...result, ...words.slice(at)];
    const [, name, value] = /^--?([a-z][\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined) result.push(word);
    else if (!takesValue.has(name) && LACKING_FLAGS.has(name))
      throw new Error(`tsiac has no -${name} flag here. ${LACKING_FLAGS.get(name)}`);
    else if (takesValue.get(name) === false && /^(true|false|1|0)$/.test(value ?? '')) {
      result.push(/^[f0]/.test(value!) ? `--no-${name}` : `--${name}`);
    } else if (value && flags.some((each) => each.usage === `-${name}` && each.word === value))
      result.push(`--${name}-${value}`);
    else if (takesValue.get(name) === false && value !== undefined) {
      const more = flags.find((each) => each.usage === `-${name}`)!.word;
      throw new Error(`-${name} takes only ${more ? `true, false or ${more}` : 'true or false'}.`);
    } else if (takesValue.get(name) && value === undefined && at + 1 < words.length)
      result.push(`--${name}=${words[++at]}`);
    // An unknown flag is named in the error, and its value, which may be a secret, is not.
    else result.push(value === undefined || !takesValue.has(name) ? `--${name}` : `--${name}=${value}`);
  }
  return result;
}

function addCommand(parent: Command, spec: CommandSpec, chosen: (choice: Choice) => void): Command {
  const command = parent.command(spec.name.split(' ').at(-1)!).description(spec.summary);
  const collected: Record<string, unknown[]> = {};
  if (spec.operands) command.arguments(spec.operands);
  for (const each of [...spec.flags, NO_COLOR]) {
    const [name, value] = partsOf(each);
    const option = new Option(value ? `--${name} <${value}>` : `--${name}`, each.help);
    const { collect } = each;
    if (collect) {
      option.argParser((text) => {
        const [field, item] = collect(text);
        (collected[field] ??= []).push(item);
      });
    }
    command.addOption(option);
    if (each.word) {
      command.addOption(new Option(`--${name}-${each.word}`).hideHelp());
      command.on(`option:${name}-${each.word}`, () => command.setOptionValue(name, each.word));
    }
    if (!value && each !== NO_COLOR) command.addOption(new Option(`--no-${name}`).hideHelp());
  }
  command.addHelpText('after', `\nExample:\n  tsiac ${spec.example}`);
  return command.action(() => chosen({ spec, flags: { ...command.opts(), ...collected }, operands: command.args }));
}

async function wordsFromEnvironment(name: string): Promise<string[]> {
  const texts = [process.env.TF_CLI_ARGS, process.env[`TF_CLI_ARGS_${name.replace(/\W/g, '_')}`]];
  const joined = texts.filter(Boolean).join(' ');
  return joined ? (await import('shlex')).split(joined) : [];
}

/** For help or a mistake, it prints and throws a CommanderError. */
export async function parseCommandLine(words: readonly string[]): Promise<Choice | undefined> {
  let choice: Choice | undefined;
  const program = new Command('tsiac')
    .usage('[-chdir=DIR] <command> [flags]')
    .description("Infrastructure as code, in Terraform's language. Flags take one dash or two.")
    .exitOverride()
    .configureHelp({ optionTerm: ({ flags }) => flags.replace(/^(-h, )?-/, '').replace(/ <(.+)>$/, '=$1') })
    .configureOutput({
      // The console bears a reader that has gone, as `head` does.
      writeOut: (text) => console.log(text.replace(/\n$/, '')),
      outputError: (text, write) =>
        write(text.replace(/^error: (.)/, (_, first: string) => `Error: ${first.toUpperCase()}`)),
    });
  const isTyped = (name: string): boolean => name.split(' ').every((word, at) => word === words[at]);
  const lacking = Object.keys(LACKING_COMMANDS).find(isTyped);
  if (lacking) throw new Error(`tsiac has no "${lacking}" command. ${LACKING_COMMANDS[lacking]}`);
  const spec = COMMANDS.findLast(({ name }) => isTyped(name));
  const groups = new Map<string, Command>();
  for (const each of spec ? [spec] : COMMANDS) {
    const [first, second] = each.name.split(' ') as [string, string?];
    if (second && !groups.has(first)) groups.set(first, program.command(first).description(GROUPS[first] ?? ''));
    const added = addCommand(groups.get(first) ?? program, each, (made) => (choice = made));
    if (!second) groups.set(first, added);
  }
  const named = spec?.name.split(' ') ?? [];
  const rest = [...(spec ? await wordsFromEnvironment(spec.name) : []), ...words.slice(named.length)];
  program.parse([...named, ...inCommanderForm(rest, [...(spec?.flags ?? []), NO_COLOR])], { from: 'user' });
  return choice;
}
