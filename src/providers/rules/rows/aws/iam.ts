import { caseless, members, type Name, type Rows, type Rule } from '../../vocabulary';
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
  aws_iam_instance_profile: {
    name: [iamName('name')],
    refusesTakenName: true,
    // A role leaves its profiles when it is deleted. The profile itself stays, since instances may be using it.
    links: { role: role('role') },
  },
  aws_iam_policy: { name: [iamName('name')], refusesTakenName: true, mirrors: ['attachment_count'] },
  aws_iam_policy_attachment: {
    livesIn: [managedPolicy('policy_arn'), role('roles.*'), user('users.*'), group('groups.*')],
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
  aws_iam_user: { name: [iamName('name')], refusesTakenName: true },
  aws_iam_user_policy: inlinePolicy(user('user')),
  aws_iam_user_policy_attachment: attachment(user('user')),
};
