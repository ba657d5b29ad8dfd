import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { MAX_TEXT } from '../../language/values/limits';
import { dataSource } from '../native/data-source';
import { string, type Field } from '../native/fields';
import { type DataSource, ProviderError, type ProviderHost } from '../provider';
import { checksumFields, checksumsOf } from './checksums';

/** What fits in one text as base64. */
const LARGEST = (MAX_TEXT / 4) * 3;

function fileReader(content: Field<string, 'eventually'>): DataSource {
  return dataSource({
    schema: {
      ...checksumFields('content', 'content'),
      filename: string().required(),
      content,
      content_base64: content,
    },
    filesRead: ({ filename }) => ({ files: [filename] }),
    async read({ filename }, { workdir }: ProviderHost) {
      const bytes = await buffer(createReadStream(workdir.path(filename), { end: LARGEST })).catch(
        ({ code }: NodeJS.ErrnoException) => {
          const detail = `${filename} cannot be read (${code}). If a resource makes it, name that resource in depends_on.`;
          throw new ProviderError('Unreadable file', detail, ['filename']);
        },
      );
      if (bytes.length > LARGEST) {
        const detail = `The limit for ${filename} is ${LARGEST} bytes. For a hash alone, use filesha256().`;
        throw new ProviderError('File too large', detail, ['filename']);
      }
      const checksums = await checksumsOf('content', [bytes]);
      return { ...checksums, content: bytes.toString(), content_base64: bytes.toString('base64') };
    },
  });
}

export const fileData = fileReader(string().computed());
export const sensitiveFileData = fileReader(string().computed().sensitive());
