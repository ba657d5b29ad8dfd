import { Client, Metadata, credentials } from '@grpc/grpc-js';

/** Carries bytes to a plugin's gRPC server, and back. */
export interface Channel {
  send(path: string, request: Uint8Array, timeoutMs?: number): Promise<Buffer>;
  /** Reads a stream for as long as it lasts, and keeps nothing. */
  drain(path: string): void;
  close(): void;
}

export interface Endpoint {
  readonly address: string;
  /** Our key and certificate, and the plugin's certificate, in PEM. */
  readonly tls: { readonly key: string; readonly certificate: string; readonly theirs: string } | undefined;
}

export function openChannel({ address, tls }: Endpoint): Channel {
  const security = tls
    ? credentials.createSsl(Buffer.from(tls.theirs), Buffer.from(tls.key), Buffer.from(tls.certificate))
    : credentials.createInsecure();
  // A schema is larger than gRPC's usual limit, and a proxy has no business with a local socket.
  const client = new Client(address, security, {
    'grpc.ssl_target_name_override': 'localhost',
    'grpc.max_receive_message_length': -1,
    'grpc.enable_http_proxy': 0,
  });
  const asIs = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return {
    send: (path, request, timeoutMs = Infinity) =>
      new Promise((resolve, reject) => {
        const options = { deadline: Date.now() + timeoutMs };
        client.makeUnaryRequest(path, asIs, asIs, request, new Metadata(), options, (failure, bytes) =>
          failure ? reject(failure) : resolve(bytes!),
        );
      }),
    drain: (path) =>
      void client
        .makeServerStreamRequest(path, asIs, asIs, new Uint8Array())
        .on('error', () => undefined)
        .resume(),
    close: () => client.close(),
  };
}
