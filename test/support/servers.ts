// Servers on loopback, in this process or in their own. Each is stopped at the end of the test file.
import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { atEnd } from './cleanup';
import { untilItSays } from './waiting';

/** Gives the port, which was a free one. */
export async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close());
  return (server.address() as AddressInfo).port;
}

/** Waits until the program prints `ready`. `address` is the first group of that match. */
export async function startServer(program: string, args: string[], ready: RegExp, options: SpawnOptions = {}) {
  const child = spawn(program, args, { ...options, env: { ...process.env, ...options.env } });
  const stop = async () => void (child.kill() && (await once(child, 'exit')));
  atEnd(stop);
  const [, address] = await untilItSays(child, ready);
  return { address, stop };
}
