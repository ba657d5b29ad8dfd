import {
  CreateUserCommand,
  DeleteUserCommand,
  DeleteUserPermissionsBoundaryCommand,
  GetUserCommand,
  PutUserPermissionsBoundaryCommand,
  TagUserCommand,
  UntagUserCommand,
  UpdateUserCommand,
} from '@aws-sdk/client-iam';
import { SECOND } from '../../../language/values/time';
import { string } from '../../native/fields';
import { byAge } from '../adoption';
import { arnFault } from '../arn';
import { fixed, flag, text } from '../fields';
import { awsResource } from '../resource';
import { unless } from '../session/errors';
import { fromTagList, toTagList } from '../tags';
import { iam, nameFault, path } from './service';
import { FORCED_SWEEPS, leaveGroups } from './user-belongings';

const IN_USE = { DeleteConflict: true } as const;

export const user = awsResource({
  service: iam,
  schema: {
    id: string().computed(['name']),
    name: string().required().check(nameFault),
    path: path(),
    permissions_boundary: text().check(arnFault),
    force_destroy: flag(),
    arn: string().computed(['name', 'path']),
    unique_id: fixed(),
  },
  tags: {
    add: ({ id }, tags) => new TagUserCommand({ UserName: id, Tags: toTagList(tags) }),
    remove: ({ id }, TagKeys) => new UntagUserCommand({ UserName: id, TagKeys }),
  },
  async create({ name, path: Path, permissions_boundary: boundary, tags_all }, aws) {
    const Tags = toTagList(tags_all);
    await aws.send(new CreateUserCommand({ UserName: name, Path, PermissionsBoundary: boundary || undefined, Tags }));
    return { id: name };
  },
  async read({ id }, aws) {
    const found = (await aws.send(new GetUserCommand({ UserName: id }))).User!;
    return {
      name: found.UserName,
      path: found.Path,
      permissions_boundary: found.PermissionsBoundary?.PermissionsBoundaryArn,
      arn: found.Arn,
      unique_id: found.UserId,
      tags_all: fromTagList(found.Tags),
    };
  },
  async update({ name, path: NewPath, permissions_boundary: boundary }, { id: UserName }, aws, operation) {
    await operation.step(['permissions_boundary'], () =>
      boundary
        ? aws.send(new PutUserPermissionsBoundaryCommand({ UserName, PermissionsBoundary: boundary }))
        : aws.send(new DeleteUserPermissionsBoundaryCommand({ UserName })),
    );
    if (!operation.changed('name', 'path')) return {};
    await aws.send(new UpdateUserCommand({ UserName, NewUserName: name === UserName ? undefined : name, NewPath }));
    await operation.save({ id: name, name, path: NewPath });
    return { id: name };
  },
  async delete({ id: UserName, force_destroy }, aws) {
    await leaveGroups(UserName, aws);
    // Each sweep needs permissions of its own, so none is made once the user can go.
    for (const sweep of force_destroy ? FORCED_SWEEPS : []) {
      if (await unless(IN_USE, aws.send(new DeleteUserCommand({ UserName })))) return;
      await sweep(UserName, aws);
    }
    await aws.send(new DeleteUserCommand({ UserName }), { retry: IN_USE, retryFor: 20 * SECOND });
  },
  async adopt({ name }, aws, intent) {
    const { User } = await aws.send(new GetUserCommand({ UserName: name }));
    return byAge(User!.CreateDate, intent, { id: name });
  },
});
