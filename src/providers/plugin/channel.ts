import { Client, Metadata, credentials } from '@grpc/grpc-js';

export interface Endpoint {
  readonly address: string;
  /** Our key and certificate, and the plugin's certificate, in PEM. */
  readonly tls: { readonly key: string; readonly certificate: string; readonly theirs: string } | undefined;
}

const asIs = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** Carries bytes to a plugin's gRPC server, and back. */
export class Channel extends Client {
  constructor({ address, tls }: Endpoint) {
    const security = tls
      ? credentials.createSsl(Buffer.from(tls.theirs), Buffer.from(tls.key), Buffer.from(tls.certificate))
      : credentials.createInsecure();
    // A schema is larger than gRPC's usual limit, and a proxy has no business with a local socket.
    super(address, security, {
      'grpc.ssl_target_name_override': 'localhost',
      'grpc.max_receive_message_length': -1,
      'grpc.enable_http_proxy': 0,
    });
  }

  send(path: string, request: Uint8Array, timeoutMs = Infinity): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const options = { deadline: Date.now() + timeoutMs };
      this.makeUnaryRequest(path, asIs, asIs, request, new Metadata(), options, (failure, bytes) =>
        failure ? reject(failure) : resolve(bytes!),
      );
    });
  }

  /** Reads a stream for as long as it lasts, and keeps nothing. */
  drain(path: string): void {
    this.makeServerStreamRequest(path, asIs, asIs, new Uint8Array())
      .on('error', () => undefined)
      .resume();
  }
}
