import { bool, number, string } from '../../native/fields';
import { awsDataSource, steady } from '../data-source';
import { getParameter, ssm } from './service';

export const parameterData = awsDataSource({
  service: ssm,
  schema: {
    name: string().required(),
    with_decryption: bool().default(true),
    id: steady,
    arn: steady,
    type: string().computed(),
    value: string().computed().sensitive(),
    insecure_value: string().computed(),
    version: number().computed(),
  },
  async read({ name, with_decryption }, aws) {
    const { Name: id, ARN: arn, Type: type, Value: value, Version } = await getParameter(name, with_decryption, aws);
    return { id, arn, type, value, insecure_value: type === 'SecureString' ? undefined : value, version: Version };
  },
});
