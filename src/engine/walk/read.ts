import type { Value } from '../../language/values/value';
import type { DataSource, RemoteObject } from '../../providers/provider';
import { recordOf } from '../../state/codec';
import type { StoredObject } from '../../state/state';
import { announced } from '../events';
import { fingerprintOf } from './fingerprint';
import { providerFor } from './provider-instances';
import { idOf, markAnswer, type Site, subjectAt, typeAt } from './sites';
import { providerAddress } from './stored';
import { callTo, type Walk } from './walk';

/** Reads, and gives the result with its marks. A stable source may give back the very value that was stored. */
export async function read(
  walk: Walk,
  site: Site,
  config: Value,
  stored: RemoteObject | undefined,
): Promise<{ object: RemoteObject; stands: boolean }> {
  const type = typeAt<DataSource>(site);
  const call = await callTo(walk, providerFor(walk, site), subjectAt(site));
  const readNow = async (): ReturnType<typeof read> => {
    const answer = await type.read(config, stored, call);
    return {
      object: { ...answer, value: markAnswer(walk, type.schema, answer.value, config) },
      stands: answer.value === stored?.value,
    };
  };
  return announced(walk, { subject: site.address.text, action: 'read' }, undefined, readNow, ({ object }) =>
    idOf(object.value),
  );
}

/** Without `config` it has no fingerprint, so that the next plan reads again. */
export function storedRead(
  walk: Walk,
  site: Site,
  object: RemoteObject,
  earlier: StoredObject | undefined,
  config: Value | undefined,
): StoredObject {
  const { address, declaration } = site;
  const fingerprint = config && fingerprintOf(walk, site, config, object.value);
  const record = recordOf(object, declaration.type!, { fingerprint });
  return { address, provider: providerAddress(providerFor(walk, site), earlier), record };
}
