// An AWS on loopback: moto, behind a front that adds faults, a call log and some of what moto leaves out.
import { join } from 'node:path';
import { installed } from './installed';
import { startServer } from './servers';

export interface Fault {
  /** The start of a call's name, such as `kms:Encrypt` or `lambda:PUT /2015-03-31/functions/app/code`. */
  call: string;
  times: number;
  status?: number;
  code?: string;
  message?: string;
  /** The call takes effect and is never answered. */
  hang?: boolean;
}

export interface FrontSettings {
  /** Adds the delays, conflicts and short pages of real AWS. */
  strict?: boolean;
  latencyMs?: number;
  faults?: Fault[];
}

export interface Request {
  call: string;
  region: string;
  /** The members of its query, form or JSON body. */
  input: Record<string, any>;
}

export interface LocalAws {
  env: Record<string, string>;
  /** For an SDK client that looks at, or changes, things behind tsiac's back. */
  clientSettings: { endpoint: string; region: string; credentials: { accessKeyId: string; secretAccessKey: string } };
  /** Replaces all earlier settings. */
  set(settings: FrontSettings): Promise<void>;
  /** The requests since the last time that this or `calls` was asked. */
  requests(): Promise<Request[]>;
  /** Their names alone, such as `iam:GetRole`. */
  calls(): Promise<string[]>;
  /** How many calls have taken effect and been left hanging, since `set`. */
  unanswered(): Promise<number>;
  /** Resolves once each call that has arrived has taken effect, also one whose sender is gone. */
  idle(): Promise<unknown>;
  /** Forgets all objects, settings and calls. */
  reset(): Promise<void>;
  /** For a script, which cannot exit while the emulator runs. */
  stop(): Promise<void>;
}

/** AWS's own policies take moto some seconds to load, so they are there only on request. */
export async function startAws({ managedPolicies = false } = {}): Promise<LocalAws> {
  const moto = await startServer(installed('moto'), ['-H', '127.0.0.1', '-p', '0'], /Running on http:\S+:(\d+)\s/, {
    MOTO_IAM_LOAD_MANAGED_POLICIES: String(managedPolicies),
  });
  const front = await startServer(process.execPath, [join(__dirname, 'aws-front.mjs'), moto.address], /^(\d+)\n/);
  const endpoint = `http://127.0.0.1:${front.address}`;

  // A test may block for longer than the front keeps an idle connection.
  const post = async (path: string, body = {}): Promise<string> =>
    (
      await fetch(endpoint + path, { method: 'POST', body: JSON.stringify(body), headers: { connection: 'close' } })
    ).text();
  const aws: LocalAws = {
    env: {
      AWS_ENDPOINT_URL: endpoint,
      AWS_ACCESS_KEY_ID: 'test',
      AWS_SECRET_ACCESS_KEY: 'test',
      AWS_REGION: 'eu-west-1',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    clientSettings: { endpoint, region: 'eu-west-1', credentials: { accessKeyId: 'test', secretAccessKey: 'test' } },
    set: async (settings) => void (await post('/_front/set', settings)),
    requests: async () => JSON.parse(await post('/_front/calls')),
    calls: async () => (await aws.requests()).map(({ call }) => call),
    unanswered: async () => Number(await post('/_front/unanswered')),
    idle: () => post('/_front/idle'),
    async reset() {
      await aws.set({});
      await post('/moto-api/reset');
      await aws.calls();
    },
    stop: async () => void (await Promise.all([moto.stop(), front.stop()])),
  };
  return aws;
}

/** One emulator for a test file, which is there from its first hook on. */
export function useAws(): LocalAws {
  const aws = {} as LocalAws;
  const timeToInstall = 600_000;
  beforeAll(async () => void Object.assign(aws, await startAws()), timeToInstall);
  return aws;
}
