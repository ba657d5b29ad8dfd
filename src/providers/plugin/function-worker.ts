// The thread that talks to a plugin while the main one waits for a function's result. See functions.ts.
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { Channel, type Endpoint } from './channel';

export interface WorkerSettings {
  readonly endpoint: Endpoint;
  readonly path: string;
  readonly answers: MessagePort;
  /** Set to 1 once an answer has been posted. */
  readonly flag: Int32Array;
}

const { endpoint, path, answers, flag } = workerData as WorkerSettings;
const channel = new Channel(endpoint);

parentPort!.on('message', async (request: Uint8Array) => {
  answers.postMessage(await channel.send(path, request).catch(({ message }: Error) => message));
  Atomics.store(flag, 0, 1);
  Atomics.notify(flag, 0);
});
