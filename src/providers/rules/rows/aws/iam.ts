import { ONLY, caseless, members, unique, type Name, type Rows, type Rule } from '../../vocabulary';
import { group, iamName, managedPolicy, role, user } from './words';

const inlinePolicy = (holder: Name): Rule => ({
  livesIn: holder,
  addsTo: members('inline policies', caseless('name')),
});

const attachment = (holder: Name): Rule => ({
  livesIn: [holder, managedPolicy('policy_arn')],
  addsTo: members('attached policies', managedPolicy('policy_arn')),
});

export const iam: Rows = {
  aws_iam_access_key: { livesIn: user('user') },
  aws_iam_account_alias: { name: ONLY },
  aws_iam_account_password_policy: { name: ONLY },
  aws_iam_group: unique(iamName('name')),
  aws_iam_group_membership: {
    livesIn: group('group'),
    inline: { users: members('users', iamName('users.*')) },
    // A user leaves its groups when it is deleted.
    links: { users: user('users.*') },
  },
  aws_iam_group_policy: inlinePolicy(group('group')),
  aws_iam_group_policy_attachment: attachment(group('group')),
  aws_iam_instance_profile: {
    name: [iamName('name')],
    refusesTakenName: true,
    // A role leaves its profiles when it is deleted. The profile itself stays, since instances may be using it.
    links: { role: role('role') },
  },
  aws_iam_policy: { name: [iamName('name')], refusesTakenName: true, mirrors: ['attachment_count'] },
  aws_iam_policy_attachment: {
    livesIn: [managedPolicy('policy_arn'), role('roles.*'), user('users.*'), group('groups.*')],
    inline: {
      groups: members('groups', iamName('groups.*')),
      roles: members('roles', iamName('roles.*')),
      users: members('users', iamName('users.*')),
    },
  },
  aws_iam_role: {
    name: [iamName('name')],
    refusesTakenName: true,
    inline: {
      inline_policy: members('inline policies', caseless('inline_policy.*.name')),
      managed_policy_arns: members('attached policies', managedPolicy('managed_policy_arns.*')),
    },
    links: { managed_policy_arns: managedPolicy('managed_policy_arns.*') },
    mirrors: ['inline_policy', 'managed_policy_arns'],
  },
  aws_iam_role_policy: inlinePolicy(role('role')),
  aws_iam_role_policy_attachment: attachment(role('role')),
  aws_iam_user: unique(iamName('name')),
  aws_iam_user_login_profile: { ...unique(user('user')), livesIn: user('user') },
  aws_iam_user_policy: inlinePolicy(user('user')),
  aws_iam_user_policy_attachment: attachment(user('user')),
  aws_iam_user_ssh_key: { livesIn: user('username') },
};
