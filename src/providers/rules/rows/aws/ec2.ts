// Instances and their networks. The server chooses most names here, so a child is replaced with its parent anyway.
import {
  ONLY,
  from,
  members,
  named,
  parent,
  unique,
  type Place,
  type Reading,
  type Rows,
  type Rule,
} from '../../vocabulary';

const ownGroup = parent('aws_security_group', 'security_group_id');
const ownTable = parent('aws_route_table', 'route_table_id');

const destination = (...places: Place[]): Reading => from(places, (...texts) => texts.find(Boolean));

const group: Rule = {
  name: named('aws_security_group', 'id'),
  inline: { ingress: members('ingress rules'), egress: members('egress rules') },
  mirrors: ['ingress', 'egress'],
};

const routeTable = (id: Place): Rule => ({
  name: named('aws_route_table', id),
  inline: {
    route: members(
      'routes',
      destination('route.*.cidr_block', 'route.*.ipv6_cidr_block', 'route.*.destination_prefix_list_id'),
    ),
    propagating_vgws: members('propagating gateways', 'propagating_vgws.*'),
  },
  mirrors: ['route', 'propagating_vgws'],
});

const networkAcl = (id: Place): Rule => ({
  name: named('aws_network_acl', id),
  inline: {
    ingress: members('ingress rules', 'ingress.*.rule_no'),
    egress: members('egress rules', 'egress.*.rule_no'),
  },
  mirrors: ['ingress', 'egress'],
});

const vpc: Rule = { name: named('aws_vpc', 'id'), mirrors: ['dhcp_options_id'] };

export const ec2: Rows = {
  aws_ec2_tag: { name: ['resource_id', 'key'] },
  aws_eip: {
    name: ['id'],
    mirrors: ['association_id', 'network_interface', 'private_ip', 'private_dns'],
    shownIn: [named('aws_instance', 'instance')],
  },
  aws_instance: { name: ['id'], mirrors: ['ebs_block_device', 'public_ip', 'public_dns'] },
  aws_nat_gateway: { shownIn: [named('aws_eip', 'allocation_id')] },
  aws_placement_group: unique('name'),
  aws_volume_attachment: { livesIn: parent('aws_instance', 'instance_id') },

  aws_default_security_group: group,
  aws_security_group: group,
  aws_security_group_rule: { livesIn: ownGroup, addsTo: members(from('type', (type) => `${type} rules`)) },
  aws_vpc_security_group_egress_rule: { livesIn: ownGroup, addsTo: members('egress rules') },
  aws_vpc_security_group_ingress_rule: { livesIn: ownGroup, addsTo: members('ingress rules') },

  aws_default_route_table: routeTable('default_route_table_id'),
  aws_route: {
    livesIn: ownTable,
    addsTo: members(
      'routes',
      destination('destination_cidr_block', 'destination_ipv6_cidr_block', 'destination_prefix_list_id'),
    ),
  },
  aws_route_table: routeTable('id'),
  aws_vpn_gateway_route_propagation: { livesIn: ownTable, addsTo: members('propagating gateways', 'vpn_gateway_id') },

  aws_default_network_acl: networkAcl('default_network_acl_id'),
  aws_network_acl: networkAcl('id'),
  aws_network_acl_rule: {
    livesIn: parent('aws_network_acl', 'network_acl_id'),
    addsTo: members(
      from('egress', (isEgress) => (isEgress === 'true' ? 'egress rules' : 'ingress rules')),
      'rule_number',
    ),
  },

  // A create that repeats an earlier one answers with the gateway that is there.
  aws_customer_gateway: { name: ['id'] },
  aws_default_vpc: vpc,
  aws_vpc: vpc,
  aws_vpc_block_public_access_options: { name: ONLY },
  aws_vpc_dhcp_options_association: { livesIn: parent('aws_vpc', 'vpc_id'), owns: 'DHCP options' },
  aws_vpc_peering_connection: { name: ['id'], mirrors: ['accept_status', 'accepter', 'requester'] },
  aws_vpc_peering_connection_accepter: { shownIn: [named('aws_vpc_peering_connection', 'vpc_peering_connection_id')] },
  aws_vpn_gateway: { name: ['id'], mirrors: ['vpc_id'] },
  aws_vpn_gateway_attachment: {
    name: ['vpn_gateway_id', 'vpc_id'],
    livesIn: parent('aws_vpn_gateway', 'vpn_gateway_id'),
  },

  aws_autoscaling_group: {
    onImport: {
      force_delete: false,
      force_delete_warm_pool: false,
      ignore_failed_scaling_activities: false,
      wait_for_capacity_timeout: '10m',
    },
  },
};
