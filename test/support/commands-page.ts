// The part of docs/commands.md that follows from the catalogue.
import { COMMANDS } from '../../src/cli/catalogue';
import type { CommandSpec } from '../../src/cli/command';

const MARKER = '<!-- `npm run docs` writes all that follows, from src/cli/catalogue.ts. -->\n';

function section({ name, operands, summary, example, flags }: CommandSpec) {
  const rows = flags.map(({ usage, help }) => `| \`${usage}\` | ${help.replaceAll('|', '\\|')} |\n`);
  const usage = ['tsiac', name, flags[0] && '[flags]', operands].filter(Boolean).join(' ');
  const lines = [...new Set([usage, `tsiac ${example}`])].join('\n');
  const table = rows[0] ? `\n| flag | what |\n| --- | --- |\n${rows.join('')}` : '';
  return `\n### ${name}\n\n${summary}.\n\n\`\`\`sh\n${lines}\n\`\`\`\n${table}`;
}

export const withCurrentCommands = (page: string) => page.split(MARKER)[0] + MARKER + COMMANDS.map(section).join('');
