// The key that each host had when it was first logged in to. A name is stored hashed, as OpenSSH does, since it may be secret.
import { createHmac, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readStoredText } from '../../language/syntax/source';
import { writePrivateFile } from '../../state/private-file';

const hashed = (name: string, salt: string): string =>
  `|1|${salt}|${createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64')}`;

const linesOf = (file: string): string[] => (existsSync(file) ? readStoredText(file).split('\n') : []);

const isAbout = (line: string, name: string): boolean => line.startsWith(`${hashed(name, line.split('|')[2] ?? '')} `);

/** `key` is such as "ssh-ed25519 AAAA...", and `place` says where a user finds it. */
export function rememberedKey(file: string, name: string): { key: string; place: string } | undefined {
  const lines = linesOf(file);
  const at = lines.findIndex((line) => isAbout(line, name));
  return at < 0 ? undefined : { key: lines[at]!.replace(/^\S+ /, '').trim(), place: `line ${at + 1} of ${file}` };
}

export function rememberKey(file: string, name: string, key: string): void {
  if (rememberedKey(file, name)?.key === key) return;
  const others = linesOf(file).filter((line) => line && !isAbout(line, name));
  writePrivateFile(file, [...others, `${hashed(name, randomBytes(20).toString('base64'))} ${key}`, ''].join('\n'));
}
