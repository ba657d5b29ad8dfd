import type { DataRows, Rows } from '../../vocabulary';

export const secrets: Rows = {
  // A newer value may be a rotation's, which must not be undone, so nothing is written again.
  aws_secretsmanager_secret_version: { witnesses: { version_stages: [] } },
};

export const secretsData: DataRows = {
  aws_secretsmanager_secret_version: { follows: ['arn'] },
};
