import { open, readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { reading } from './output';
import { remotePath, withShell, type Shell } from './shell';
import type { FileSettings, Provisioning } from './types';

/** Terraform's name for `content` that is sent to a folder. */
const CONTENT_NAME = 'tf-file-content';

/** With a `name`, a destination that is a folder takes the file under that name. */
function upload({ send }: Shell, input: Readable, destination: string, name?: string): Promise<void> {
  const path = remotePath(destination);
  const intoFolder = name ? `test -d ${path} && exec cat > ${remotePath(`${destination}/${name}`)}; ` : '';
  return send('The upload', `${intoFolder}cat > ${path}`, input);
}

const isRemoteFolder = ({ send }: Shell, path: string): Promise<boolean> =>
  send('The test', `test -d ${remotePath(path)}`).then(
    () => true,
    () => false,
  );

export async function copy({ source, content, destination }: FileSettings, provisioning: Provisioning): Promise<void> {
  if (source === undefined) {
    return withShell(provisioning, (shell) =>
      upload(shell, Readable.from([Buffer.from(content!)]), destination, CONTENT_NAME),
    );
  }
  const isFolder = (path: string): Promise<boolean> =>
    reading(path, provisioning, async (file) => (await stat(file)).isDirectory());
  const streamOf = (path: string): Promise<Readable> =>
    reading(path, provisioning, async (file) => (await open(file)).createReadStream());
  async function uploadFolder(shell: Shell, from: string, to: string): Promise<void> {
    await shell.send('The upload', `mkdir -p ${remotePath(to)}`);
    for (const name of await reading(from, provisioning, (folder) => readdir(folder))) {
      const [inner, target] = [join(from, name), `${to}/${name}`];
      await ((await isFolder(inner))
        ? uploadFolder(shell, inner, target)
        : upload(shell, await streamOf(inner), target));
    }
  }

  const from = provisioning.workdir.withHome(source);
  if (await isFolder(from)) {
    return withShell(provisioning, async (shell) => {
      // As with scp, a destination that is not there becomes the copy.
      const goesInside = !source.endsWith('/') && (await isRemoteFolder(shell, destination));
      await uploadFolder(shell, from, goesInside ? `${destination}/${basename(from)}` : destination);
    });
  }
  return withShell(provisioning, async (shell) => upload(shell, await streamOf(from), destination, basename(from)));
}
