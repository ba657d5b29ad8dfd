import { timestamp } from '../../../language/values/time';
import { list, map, number, object, string } from '../../native/fields';
import { awsDataSource, steady } from '../data-source';
import { fromTagList } from '../tags';
import { getRole, roleAttributes } from './role';
import { iam } from './service';

export const roleData = awsDataSource({
  service: iam,
  schema: {
    name: string().required(),
    id: steady,
    arn: steady,
    path: steady,
    unique_id: steady,
    create_date: steady,
    assume_role_policy: string().computed(),
    description: string().computed(),
    max_session_duration: number().computed(),
    permissions_boundary: string().computed(),
    role_last_used: list(object({ last_used_date: string(), region: string() })).computed(),
    tags: map(string()).optional().computed(),
  },
  async read({ name }, aws) {
    const role = await getRole(name, aws);
    const used = role.RoleLastUsed;
    return {
      ...roleAttributes(role),
      name,
      role_last_used: used ? [{ last_used_date: timestamp(used.LastUsedDate) ?? '', region: used.Region ?? '' }] : [],
      tags: fromTagList(role.Tags),
    };
  },
});
