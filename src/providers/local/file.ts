import { createReadStream, statSync, type ReadStream } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { STRING } from '../../language/values/types';
import { INFERRED, mark, stringValue, unknownValue } from '../../language/values/value';
import type { Workdir } from '../../workdir';
import { string, type Field, type Planned } from '../native/fields';
import { resource, type ResourceDefinition } from '../native/resource';
import type { ProviderHost } from '../provider';
import { checksumFields, checksumsOf } from './checksums';

const CONTENTS = ['content', 'content_base64', 'sensitive_content', 'source'] as const;

const argument = string().optional().forcesReplacement();
const base64 = argument.check((text) => {
  const joined = text.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(joined) ? undefined : 'must be base64';
});
const permission = (fallback: string): Field<string, 'always'> =>
  argument.default(fallback).check((text) => (/^0?[0-7]{3}$/.test(text) ? undefined : 'must be octal, such as "0644"'));

const checksums = checksumFields('content', ...CONTENTS);
const schema = {
  ...checksums,
  filename: string().required().forcesReplacement(),
  content: argument,
  content_base64: base64,
  source: argument,
  file_permission: permission('0777'),
  directory_permission: permission('0777'),
};

function isSameFile(...paths: [string, string]): boolean {
  const [a, b] = paths.map((path) => statSync(path, { bigint: true, throwIfNoEntry: false }));
  return a?.dev === b?.dev && a?.ino === b?.ino;
}

async function write(
  planned: Planned<typeof schema> & { sensitive_content?: string },
  workdir: Workdir,
): ReturnType<typeof checksumsOf<'content'>> {
  const { content, sensitive_content, content_base64 = '' } = planned;
  const [filename, source] = [workdir.path(planned.filename), planned.source && workdir.path(planned.source)];
  const text = content ?? sensitive_content;
  const given = text === undefined ? Buffer.from(content_base64, 'base64') : Buffer.from(text);
  const pieces = (): Buffer[] | ReadStream => (source === undefined ? [given] : createReadStream(source));
  // A source that cannot be read must fail before the file is emptied.
  const found = await checksumsOf('content', pieces());
  await mkdir(dirname(filename), { recursive: true, mode: planned.directory_permission });
  if (source === undefined || !isSameFile(source, filename))
    await writeFile(filename, pieces(), { mode: planned.file_permission });
  return found;
}

const operations = {
  create: (planned, { workdir }) => write(planned, workdir).catch(workdir.rethrow),
  /** A file with other content is not the one that we made, so the plan makes ours again. */
  async read({ filename, id }, { workdir }) {
    if (!workdir.exists(filename)) return undefined;
    const found = await checksumsOf('content', createReadStream(workdir.path(filename))).catch(workdir.rethrow);
    return found.id === id ? found : undefined;
  },
  delete: ({ filename }, { workdir }) => rm(workdir.path(filename), { force: true }).catch(workdir.rethrow),
  // Writing the file again does no harm.
  adopt: () => 'absent',
} satisfies Omit<ResourceDefinition<typeof schema, ProviderHost>, 'schema'>;

const fileSchema = { ...schema, sensitive_content: argument.sensitive() };

export const file = resource<typeof fileSchema, ProviderHost>({
  ...operations,
  schema: fileSchema,
  exactlyOneOf: [CONTENTS],
});

export const sensitiveFile = resource({
  ...operations,
  schema: {
    ...schema,
    content: argument.sensitive(),
    content_base64: base64.sensitive(),
    file_permission: permission('0700'),
    directory_permission: permission('0700'),
  },
  exactlyOneOf: [['content', 'content_base64', 'source']],
  // A copy of a `source` is secret too, though no argument holds the secret.
  plan(draft) {
    for (const name of Object.keys(checksums) as (keyof typeof checksums)[]) {
      const known = draft.prior?.[name];
      if (known || !draft.prior)
        draft.setValue(name, mark(known ? stringValue(known) : unknownValue(STRING), INFERRED));
    }
  },
});
