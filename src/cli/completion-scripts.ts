// Completion for each shell, made from the catalogue. Each script finds the command among the words that are not
// flags, offers that command's subcommands and flags, and leaves all else to the shell's completion of files.
import { type CommandSpec, GROUPS } from './command';
import { NO_COLOR, flag } from './flags';

type Choice = readonly [word: string, description: string];
type Choices = [command: string, Choice[]][];

const HELP = flag('-help', 'Show the flags and an example.');
const CHDIR = flag('-chdir=DIR', 'Run in this folder.');

/** What may follow each command, where the empty name stands for tsiac itself. */
export function choicesByCommand(commands: readonly CommandSpec[]): Choices {
  const summaries = new Map([
    ...Object.entries(GROUPS),
    ...commands.map(({ name, summary }) => [name, summary] as const),
  ]);
  return ['', ...summaries.keys()].map((command) => {
    const own = commands.find(({ name }) => name === command)?.flags;
    const flags = [...(own ? [...own, NO_COLOR] : command ? [] : [CHDIR]), HELP];
    const below = [...summaries].filter(([name]) => name.split(' ').slice(0, -1).join(' ') === command);
    return [
      command,
      [
        ...below.map(([name, summary]): Choice => [name.split(' ').at(-1)!, summary]),
        ...flags.map(({ usage, help }): Choice => [usage.replace(/=.*/, '='), help]),
      ],
    ];
  });
}

/** Right for all three shells, as long as the text holds no backslash. */
const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

const cases = (all: Choices, line: (command: string, choices: Choice[]) => string): string =>
  all.map(([command, choices]) => `    ${line(quoted(command), choices)}`).join('\n');

const bash = (all: Choices): string => `_tsiac_choices() {
  case $1 in
${cases(all, (command, choices) => `${command}) choices=${quoted(choices.map(([word]) => word).join(' '))} ;;`)}
    *) return 1 ;;
  esac
}
_tsiac() {
  local word command= choices current=\${COMP_WORDS[COMP_CWORD]} previous=
  _tsiac_choices ''
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $previous != = ]] && _tsiac_choices "\${command:+$command }$word" && command=\${command:+$command }$word
    previous=$word
  done
  COMPREPLY=()
  [[ $previous == = || ( $choices == -* && $current != -* ) ]] && return
  COMPREPLY=($(compgen -W "$choices" -- "$current"))
  [[ \${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
}
complete -o default -F _tsiac tsiac
`;

const zsh = (all: Choices): string => `#compdef tsiac
_tsiac_choices() {
  case $1 in
${cases(all, (command, choices) => `${command}) choices=(${choices.map((each) => quoted(each.join(':'))).join(' ')}) ;;`)}
    *) return 1 ;;
  esac
}
_tsiac() {
  local word command=
  local -a choices switches valued
  _tsiac_choices ''
  for word in "\${(@)words[2,CURRENT-1]}"; do
    _tsiac_choices "\${command:+$command }$word" && command=\${command:+$command }$word
  done
  if compset -P 1 '-*=' || [[ $choices[1] == -* && $PREFIX != -* ]]; then
    _files
  else
    valued=(\${(M)choices:#-[a-z-]##=:*})
    switches=(\${choices:|valued})
    _describe tsiac switches -- valued -S ''
  fi
}
if [[ $funcstack[1] == _tsiac ]]; then _tsiac; else compdef _tsiac tsiac; fi
`;

const fish = (all: Choices): string => `function __tsiac_choices
  switch "$argv"
${cases(all, (command, choices) => `case ${command}; printf '%s\\t%s\\n' ${choices.flat().map(quoted).join(' ')}`)}
    case '*'; return 1
  end
end
function __tsiac
  set -l command
  for word in (commandline -opc)[2..-1]
    __tsiac_choices $command $word >/dev/null; and set -a command $word
  end
  set -l choices (__tsiac_choices $command)
  set -l current (commandline -ct)
  if string match -q -- '-*' $choices[1]; and not string match -qr -- '^-[^=]*$' $current
    __fish_complete_path $current
  else
    printf '%s\\n' $choices
  end
end
complete -c tsiac -f -a '(__tsiac)'
`;

export const COMPLETION_SCRIPTS = new Map(Object.entries({ bash, zsh, fish }));
