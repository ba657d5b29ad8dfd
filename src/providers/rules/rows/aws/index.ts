import type { Book } from '../../vocabulary';
import { builtIn } from './built-in';
import { ec2 } from './ec2';
import { iam } from './iam';
import { s3 } from './s3';
import { secrets, secretsData } from './secrets';

export const aws: Book = {
  scope: { argument: 'region', except: /^aws_(cloudfront|iam|route53)_/ },
  everyType: { copies: { tags_all: 'tags' } },
  resources: { ...builtIn, ...ec2, ...iam, ...s3, ...secrets },
  dataSources: { ...secretsData },
};
