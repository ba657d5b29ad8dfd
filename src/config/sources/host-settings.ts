// What Terraform's CLI configuration and the environment say about a registry's host.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseBody } from '../../language/syntax/parse';
import { readSource } from '../../language/syntax/source';
import { argumentIn, asLiteral, literalText } from '../../language/syntax/static';
import type { Content, Expression } from '../../language/syntax/tree';

interface HostSettings {
  readonly token: string | undefined;
  /** The URL of a service, where a `host` block takes the place of discovery. */
  service(name: string): string | undefined;
}

function contentOf(path: string): Content {
  const body = parseBody(readSource(path, false));
  return body.content((name) => (name === 'host' || name === 'credentials' ? 1 : undefined));
}

/** In the name, a dot is written as one underscore, and a hyphen may be written as two. */
function tokenFromEnvironment(host: string): string | undefined {
  const hostIn = (name: string): string | undefined =>
    /^TF_TOKEN_(.+)/.exec(name)?.[1]!.replaceAll('__', '-').replaceAll('_', '.').toLowerCase();
  return Object.entries(process.env).find(([name]) => hostIn(name) === host)?.[1];
}

export function cliConfiguration(): Content {
  const chosen = process.env.TF_CLI_CONFIG_FILE;
  const files = chosen ? [chosen] : ['.tofurc', '.terraformrc'].map((name) => join(homedir(), name));
  const contents = [...files, join(homedir(), '.terraform.d/credentials.tfrc.json')].filter(existsSync).map(contentOf);
  return {
    attributes: contents.flatMap(({ attributes }) => attributes),
    blocks: contents.flatMap(({ blocks }) => blocks),
  };
}

export function hostSettings(host: string): HostSettings {
  const { blocks } = cliConfiguration();
  function setting(blockType: string, argument: string): Expression | undefined {
    const block = blocks.find(({ type, labels }) => type === blockType && labels[0]?.toLowerCase() === host);
    const found = block && argumentIn(block.body.content(), argument);
    return found && asLiteral(found);
  }
  const services = setting('host', 'services');
  const items = services?.kind === 'object' ? services.items : [];
  return {
    token: tokenFromEnvironment(host) || literalText(setting('credentials', 'token')),
    service: (name) => literalText(items.find(({ key }) => literalText(key) === name)?.value),
  };
}
