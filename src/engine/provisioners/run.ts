import type { BoundBody } from '../../config/bind';
import { decodeBody } from '../../config/decode';
import type { Scope } from '../../language/evaluate/scope';
import { DiagnosticError, collecting, messageOf } from '../../language/syntax/diagnostics';
import { NULL, deepMarks, type Value } from '../../language/values/value';
import { validateConfig, type Rules } from '../../providers/native/validate';
import { requireKnown } from '../apply/as-planned';
import { diagnose } from '../failures';
import type { BoundProvisioner } from '../graph/declarations';
import { noticeConfig, raise, type Walk } from '../walk/walk';
import { PROVISIONERS } from './table';

const CONNECTION_RULES: Rules = { exactlyOneOf: [['host']] };

function settingsOf(walk: Walk, body: BoundBody, rules: Rules, scope: Scope): Value {
  const config = noticeConfig(walk, body.schema!, decodeBody(body, scope, true));
  raise(walk, validateConfig(body.schema!, rules, config), { body });
  return config;
}

export function validateProvisioners(walk: Walk, provisioners: readonly BoundProvisioner[], scope: Scope): void {
  for (const { type, body, connection } of provisioners) {
    const { rules, isRemote } = PROVISIONERS.get(type)!;
    collecting(walk.diagnostics, () => settingsOf(walk, body, rules, scope));
    if (connection)
      collecting(walk.diagnostics, () => settingsOf(walk, connection, isRemote ? CONNECTION_RULES : {}, scope));
  }
}

/** Runs them in order, and throws at the first failure that is not to be ignored. */
export async function runProvisioners(
  walk: Walk,
  provisioners: readonly BoundProvisioner[],
  subject: string,
  scope: Scope,
): Promise<void> {
  const { signal } = walk;
  const known = (body: BoundBody, rules: Rules): Value => requireKnown(settingsOf(walk, body, rules, scope), body);
  for (const provisioner of provisioners) {
    const { type, body, onFailure } = provisioner;
    const { rules, isRemote, run } = PROVISIONERS.get(type)!;
    const config = known(body, rules);
    const connection = isRemote ? known(provisioner.connection!, CONNECTION_RULES) : NULL;
    // Text from the configuration is judged by its marks: a mask inside known text would give a secret away.
    const say = (line: string, isConfigured = false): void =>
      walk.emit({ kind: 'provisioner', subject, type, line: isConfigured ? line : walk.secrets.mask(line) });
    const isWithheld = deepMarks(config) !== 0;
    if (isWithheld) say('(output withheld: the configuration holds a secret)');
    try {
      await run(config, { connection, isWithheld, workdir: walk.moment.workdir, signal, say });
    } catch (thrown) {
      // An interrupted provisioner has not had its chance, so on_failure does not excuse it.
      if (onFailure === 'fail' || signal.aborted)
        throw new DiagnosticError(diagnose(thrown, { address: subject, body }, `The ${type} provisioner failed`));
      say(
        messageOf(thrown)
          .split('\n')[0]!
          .replace(/ It last printed:$/, ''),
      );
      say('The provisioner failed, and on_failure says to continue.');
    }
  }
}
