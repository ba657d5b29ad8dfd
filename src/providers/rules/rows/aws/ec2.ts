import { from, members, parent, type Rows } from '../../vocabulary';

export const ec2: Rows = {
  aws_security_group: {
    name: ['id'],
    inline: { ingress: members('ingress rules'), egress: members('egress rules') },
    mirrors: ['ingress', 'egress'],
  },
  aws_security_group_rule: {
    livesIn: parent('aws_security_group', 'security_group_id'),
    addsTo: members(from('type', (type) => `${type} rules`)),
  },
};
