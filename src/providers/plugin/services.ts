// Which of a binary's types share a limit on calls, and how high it is.

/** As in Terraform. Binaries count on it, and set no limit of their own. */
const CALLS_AT_ONCE = 10;
/** S3 spreads its load by bucket, and reading one takes some 17 calls in a row. */
const S3_READS_AT_ONCE = 40;

/** The AWS services whose types do not all start with the service's name. */
const AWS_SERVICES = Object.entries({
  ec2: /^aws_(ami|availability|customer|default|ebs|egress|eip|flow|instance|internet|key|launch|main|nat|network|placement|route|security|spot|subnet|volume|vpc|vpn)s?(_|$)/,
  elb: /^aws_(alb|lb)(_|$)/,
  rds: /^aws_db_/,
  logs: /^aws_cloudwatch_log_/,
  events: /^aws_cloudwatch_event_/,
});

/** AWS limits each service by itself. Any other binary is taken to talk to one server. */
function serviceOf(source: string, type: string): string {
  if (!source.endsWith('/aws')) return '';
  return AWS_SERVICES.find(([, types]) => types.test(type))?.[0] ?? type.split('_')[1]!;
}

export function laneOf(source: string, type: string, onlyLooks: boolean): { name: string; width: number } {
  const name = serviceOf(source, type);
  return name === 's3' && onlyLooks ? { name: 's3 reads', width: S3_READS_AT_ONCE } : { name, width: CALLS_AT_ONCE };
}
