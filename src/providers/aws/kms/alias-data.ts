import { string } from '../../native/fields';
import { awsDataSource, steady } from '../data-source';
import { describeKey, kms } from './service';

export const aliasData = awsDataSource({
  service: kms,
  schema: {
    name: string()
      .required()
      .check((name) => (name.startsWith('alias/') ? undefined : 'must begin with "alias/"')),
    id: steady,
    arn: steady,
    target_key_arn: string().computed(),
    target_key_id: string().computed(),
  },
  async read({ name }, aws) {
    // Unlike a listing, this also makes AWS create the key behind one of its own aliases.
    const { Arn, KeyId } = await describeKey(name, aws);
    const arn = Arn!.replace(/key\/[^/]*$/, () => name);
    return { id: arn, arn, target_key_arn: Arn, target_key_id: KeyId };
  },
});
