import { parent, type Rows } from '../../vocabulary';
import { policyOf } from './words';

export const secrets: Rows = {
  aws_secretsmanager_secret: {
    name: ['arn'],
    inline: { policy: 'policy' },
    mirrors: ['policy'],
    onImport: { recovery_window_in_days: 30, force_overwrite_replica_secret: false },
  },
  aws_secretsmanager_secret_policy: {
    ...policyOf(parent('aws_secretsmanager_secret', 'secret_arn')),
    steering: ['block_public_policy'],
  },
  aws_secretsmanager_secret_rotation: {
    livesIn: parent('aws_secretsmanager_secret', 'secret_id'),
    owns: 'rotation',
    steering: ['rotate_immediately'],
  },
  // A newer value may be a rotation's, which must not be undone, so nothing is written again.
  aws_secretsmanager_secret_version: { witnesses: { version_stages: [] } },
};
