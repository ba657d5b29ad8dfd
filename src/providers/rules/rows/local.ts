import { localFile, type Book, type Rule } from '../vocabulary';

const file: Rule = { name: localFile('filename'), files: { source: ['content_base64sha256'] } };

export const local: Book = { isSelfContained: true, resources: { local_file: file, local_sensitive_file: file } };
