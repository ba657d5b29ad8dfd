import { asJson } from '../../meanings';
import { from, parent, unique, type Rows } from '../../vocabulary';

// An ARN stays as it is, since it may be another account's bus.
const bus = parent(
  'aws_cloudwatch_event_bus',
  from('event_bus_name', (name) => name || 'default'),
);
const rule = parent('aws_cloudwatch_event_rule', bus, 'rule');
const scheduleGroup = parent('aws_scheduler_schedule_group', 'group_name');

export const events: Rows = {
  aws_cloudwatch_event_api_destination: unique('name'),
  aws_cloudwatch_event_archive: unique('name'),
  aws_cloudwatch_event_bus: unique('name'),
  aws_cloudwatch_event_connection: unique('name'),
  aws_cloudwatch_event_permission: { name: [bus, 'statement_id'], livesIn: bus },
  aws_cloudwatch_event_rule: { name: [bus, 'name'], livesIn: bus },
  aws_cloudwatch_event_target: { name: [rule, 'target_id'], livesIn: [rule, bus] },

  aws_pipes_pipe: unique('name'),
  aws_scheduler_schedule: { ...unique(scheduleGroup, 'name'), livesIn: scheduleGroup },
  aws_scheduler_schedule_group: unique('name'),
  aws_sfn_state_machine: { compare: { definition: asJson } },
};
