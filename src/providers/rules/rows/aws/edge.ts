// What stands in front of an application: DNS, certificates, load balancers, gateways and sign-in.
import { from, named, parent, unique, type Rows, type Rule } from '../../vocabulary';
import { latestObject } from './words';

const zone = parent(
  'aws_route53_zone',
  from('zone_id', (id) => id.replace(/^\/hostedzone\//, '')),
);

const apiDomain = parent('aws_apigatewayv2_domain_name', 'domain_name');

const targetGroup: Rule = { name: named('aws_lb_target_group', 'arn'), mirrors: ['load_balancer_arns'] };

const forwarding = (action: string): Rule => ({
  shownIn: [`${action}.*.target_group_arn`, `${action}.*.forward.*.target_group.*.arn`].map((place) =>
    named('aws_lb_target_group', place),
  ),
});

const listenerCertificate: Rule = { name: named('aws_lb_listener_certificate', 'listener_arn', 'certificate_arn') };

const bundle = (prefix: string): Rule => ({
  links: {
    [`${prefix}_s3_key`]: latestObject(`${prefix}_s3_bucket`, `${prefix}_s3_key`, `${prefix}_s3_object_version`),
  },
});

export const edge: Rows = {
  aws_route53_record: {
    // A short name and its full spelling are not seen to be one, as the zone's name is not among the arguments.
    name: [zone, from('name', (name) => name.toLowerCase().replace(/\.$/, '')), 'type', 'set_identifier'],
    livesIn: zone,
  },
  aws_route53_zone: { name: zone },

  aws_acm_certificate: { name: ['arn'], mirrors: ['status', 'not_before', 'not_after', 'renewal_eligibility'] },
  aws_acm_certificate_validation: { livesIn: parent('aws_acm_certificate', 'certificate_arn') },

  aws_alb_listener: forwarding('default_action'),
  aws_alb_listener_certificate: listenerCertificate,
  aws_alb_listener_rule: forwarding('action'),
  aws_alb_target_group: targetGroup,
  aws_lb_listener: forwarding('default_action'),
  aws_lb_listener_certificate: listenerCertificate,
  aws_lb_listener_rule: forwarding('action'),
  aws_lb_target_group: targetGroup,
  aws_lb_trust_store: bundle('ca_certificates_bundle'),
  aws_lb_trust_store_revocation: bundle('revocations'),
  // A resource has one web ACL, and a delete takes away whichever that is.
  aws_wafv2_web_acl_association: { name: ['resource_arn'] },

  aws_apigatewayv2_api_mapping: { ...unique(apiDomain, 'api_mapping_key'), livesIn: apiDomain },
  aws_apigatewayv2_domain_name: unique('domain_name'),
  aws_apigatewayv2_stage: unique('api_id', 'name'),

  aws_cognito_user_pool: { name: ['id'], mirrors: ['domain', 'custom_domain'] },
  aws_cognito_user_pool_domain: { name: ['domain'], livesIn: parent('aws_cognito_user_pool', 'user_pool_id') },
};
