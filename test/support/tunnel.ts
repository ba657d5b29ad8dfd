import { createServer } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import { connect } from 'node:net';
import { listen } from './servers';

/** The URL of a proxy that leads to this port on loopback, whatever host is asked for. */
export async function tunnelTo(port: number, tls?: ServerOptions) {
  const proxy = (tls ? createTlsServer(tls) : createServer()).on('connect', (_, near) => {
    const far = connect(port, '127.0.0.1', () => near.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      from.on('error', () => to.destroy()).pipe(to);
  });
  return `${tls ? 'https' : 'http'}://127.0.0.1:${await listen(proxy)}`;
}
