// The service of fixtures/notes, on a free port.
import { join } from 'node:path';
import { REPOSITORY } from './project';
import { startServer } from './servers';

const TOKEN = 'made-up-token';

export async function startNotes() {
  const script = join(REPOSITORY, 'fixtures/notes/service.mjs');
  const env = { PORT: '0', NOTES_TOKEN: TOKEN };
  const { address: url } = await startServer(process.execPath, [script], /^(http\S+)\n/, env);
  const send = (method: string, path: string) =>
    fetch(url + path, { method, headers: { authorization: `Bearer ${TOKEN}` } });
  return {
    env: { TF_VAR_url: url, TF_VAR_token: TOKEN },
    list: async () => (await send('GET', '/notes')).json(),
    remove: (id: string) => send('DELETE', `/notes/${id}`),
  };
}
