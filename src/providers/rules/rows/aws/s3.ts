import type { Rows } from '../../vocabulary';
import { asPolicy, bucket } from './words';

const CONTENTS = ['source', 'content', 'content_base64'];

export const s3: Rows = {
  aws_s3_bucket: { name: ['bucket'], inline: { policy: 'policy' }, mirrors: ['policy'] },
  aws_s3_bucket_notification: { livesIn: bucket('bucket'), owns: 'notifications' },
  aws_s3_bucket_policy: { livesIn: bucket('bucket'), owns: 'policy', compare: { policy: asPolicy } },
  aws_s3_object: {
    name: [bucket('bucket'), 'key'],
    livesIn: bucket('bucket'),
    files: { source: ['etag', 'source_hash'] },
    witnesses: { etag: CONTENTS },
    redirectedBy: [...CONTENTS, 'etag', 'source_hash'],
  },
};
