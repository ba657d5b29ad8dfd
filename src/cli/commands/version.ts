import { version } from '../../../package.json';
import { PLATFORM } from '../../install/plugins/installed';
import { LANGUAGE_VERSION } from '../../state/state';
import type { Run } from '../command';
import { VERSION_TEXT } from '../version-text';

export const run: Run = async ({ terminal, flags }) => {
  const versions = { terraform_version: LANGUAGE_VERSION, tsiac_version: version };
  if (flags.json)
    terminal.giveJson({ ...versions, platform: PLATFORM, provider_selections: {}, terraform_outdated: false }, 2);
  else terminal.give(`${VERSION_TEXT}\n`);
};
