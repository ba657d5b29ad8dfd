// Which of a binary's types share a limit on calls.

/** The AWS services whose types do not all start with the service's name. */
const AWS_SERVICES = Object.entries({
  ec2: /^aws_(ami|availability|customer|default|ebs|egress|eip|flow|instance|internet|key|launch|main|nat|network|placement|route|security|spot|subnet|volume|vpc|vpn)s?(_|$)/,
  elb: /^aws_(alb|lb)(_|$)/,
  rds: /^aws_db_/,
  logs: /^aws_cloudwatch_log_/,
  events: /^aws_cloudwatch_event_/,
});

/** AWS limits each service by itself. Any other binary is taken to talk to one server. */
export function serviceOf(source: string, type: string): string {
  if (!source.endsWith('/aws')) return '';
  return AWS_SERVICES.find(([, types]) => types.test(type))?.[0] ?? type.split('_')[1]!;
}
