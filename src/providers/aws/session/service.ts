import type { NodeHttpHandler } from '@smithy/node-http-handler';
import type { ErrorPatterns } from './errors';

export interface Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string | undefined;
  readonly expiration?: Date | undefined;
}

export interface ClientSettings {
  readonly region: string;
  readonly endpoint: string | undefined;
  /** `endpoint` is the last word. */
  readonly ignoreConfiguredEndpointUrls: true;
  readonly credentials: () => Promise<Credentials>;
  readonly requestHandler: NodeHttpHandler;
  readonly maxAttempts: number;
  readonly useFipsEndpoint?: boolean | undefined;
  readonly useDualstackEndpoint?: boolean | undefined;
}

/** Any of the SDK's commands. */
export interface Command<Output> {
  readonly input: object;

  readonly middlewareStack: { add(middleware: never, options: never): void };
  resolveMiddleware(...parts: never[]): (call: never) => Promise<{ output: Output }>;
}

export interface Client {
  send(command: never): unknown;
}

/** One AWS API. Only the types that use it import it, so a run loads no other client. */
export interface Service {
  /** As in an IAM action, such as `kms`. */
  readonly name: string;
  /** Its names in the provider's `endpoints` block, if they are not just `name`. */
  readonly endpointNames?: readonly string[];
  /** Its name in the shared files and after `AWS_ENDPOINT_URL_`, if that is not `name`. */
  readonly sdkName?: string;
  /** Its objects belong to no region. */
  readonly isGlobal?: boolean;
  /** How it says that an object does not exist. */
  readonly notFound: ErrorPatterns;
  /** Refusals that pass by themselves, whichever call meets them. */
  readonly retry?: ErrorPatterns;
  client(settings: ClientSettings): Client;
}
