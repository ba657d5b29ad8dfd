import type { Book } from '../../vocabulary';
import { builtIn } from './built-in';
import { containers } from './containers';
import { dataSources } from './data-sources';
import { databases } from './databases';
import { ec2 } from './ec2';
import { edge } from './edge';
import { events } from './events';
import { iam } from './iam';
import { operations } from './operations';
import { s3 } from './s3';
import { secrets } from './secrets';

export const aws: Book = {
  scope: { argument: 'region', except: /^aws_(cloudfront|iam|route53|s3_account)_/ },
  everyType: { copies: { tags_all: 'tags' } },
  resources: {
    ...builtIn,
    ...containers,
    ...databases,
    ...ec2,
    ...edge,
    ...events,
    ...iam,
    ...operations,
    ...s3,
    ...secrets,
  },
  dataSources,
};
