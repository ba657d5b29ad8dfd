// The key that each host had when it was first logged in to. A name is stored hashed, as OpenSSH does, since it may be secret.
import { createHmac, randomBytes } from 'node:crypto';
import { readStoredText } from '../../language/syntax/source';
import { writePrivateFile } from '../../state/private-file';
import type { Workdir } from '../../workdir';

const hashed = (name: string, salt: string): string =>
  `|1|${salt}|${createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64')}`;

export const knownHostsIn = (workdir: Workdir): string => workdir.ownData('known_hosts');

const linesIn = (workdir: Workdir): string[] =>
  workdir.exists(knownHostsIn(workdir)) ? readStoredText(workdir, knownHostsIn(workdir)).split('\n') : [];

const isAbout = (line: string, name: string): boolean => line.startsWith(`${hashed(name, line.split('|')[2] ?? '')} `);

/** `key` is such as "ssh-ed25519 AAAA...", and `place` says where a user finds it. */
export function rememberedKey(workdir: Workdir, name: string): { key: string; place: string } | undefined {
  const lines = linesIn(workdir);
  const at = lines.findIndex((line) => isAbout(line, name));
  return at < 0
    ? undefined
    : { key: lines[at]!.replace(/^\S+ /, '').trim(), place: `line ${at + 1} of ${knownHostsIn(workdir)}` };
}

export function rememberKey(workdir: Workdir, name: string, key: string): void {
  if (rememberedKey(workdir, name)?.key === key) return;
  const others = linesIn(workdir).filter((line) => line && !isAbout(line, name));
  writePrivateFile(
    workdir.path(knownHostsIn(workdir)),
    [...others, `${hashed(name, randomBytes(20).toString('base64'))} ${key}`, ''].join('\n'),
  );
}
