import { resolve } from 'node:path';
import { from, named, type Book, type Rule } from '../vocabulary';

const file: Rule = { name: named('local_file', from('filename', resolve)), files: { source: [] } };

export const local: Book = { isSelfContained: true, resources: { local_file: file, local_sensitive_file: file } };
