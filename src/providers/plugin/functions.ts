// A plugin's functions. Evaluation is synchronous, so a worker thread makes the call while this one waits.
import { join } from 'node:path';
import { MessageChannel, Worker, receiveMessageOnPort } from 'node:worker_threads';
import { ValueError } from '../../language/values/error';
import type { Value } from '../../language/values/value';
import { cached } from '../../maps';
import type { FunctionParameter, ProviderFunction } from '../provider';
import type { WorkerSettings } from './function-worker';
import { pack, unpack } from './packing';
import type { PluginProcess } from './process';
import { wireFor, type Answer } from './protocol';
import { typeFromText, type RawFunction, type RawParameter } from './schemas';

function blockingCaller({ endpoint, protocol, patienceMs }: PluginProcess): (request: object) => Answer {
  const { path, encode, decode } = wireFor(protocol, 'call');
  const { port1: answers, port2 } = new MessageChannel();
  const settings: WorkerSettings = { endpoint, path, answers: port2, flag: new Int32Array(new SharedArrayBuffer(4)) };
  let worker: Worker | undefined;
  let isHung = false;
  // A function gives the same answer each time, and each expression is evaluated to validate, to plan and to apply.
  const known = new Map<string, Answer>();
  function ask(bytes: Buffer): Answer {
    (worker ??= new Worker(join(__dirname, 'function-worker.js'), {
      workerData: settings,
      transferList: [port2],
    })).unref();
    Atomics.store(settings.flag, 0, 0);
    worker.postMessage(Uint8Array.from(bytes));
    isHung ||= Atomics.wait(settings.flag, 0, 0, patienceMs) === 'timed-out';
    const answer = isHung ? 'it gave no answer' : (receiveMessageOnPort(answers)!.message as Uint8Array | string);
    if (typeof answer === 'string') throw new ValueError(`the provider failed: ${answer}`);
    return decode(answer);
  }
  return (request) => {
    const bytes = encode(request);
    return cached(known, bytes.toString('latin1'), () => ask(bytes));
  };
}

export function pluginFunctions(
  declared: Readonly<Record<string, RawFunction>>,
  plugin: PluginProcess,
): Map<string, ProviderFunction> {
  const call = blockingCaller(plugin);
  const parameterOf = (raw: RawParameter): FunctionParameter => ({ ...raw, type: typeFromText(raw.type) });
  const functionOf = (name: string, raw: RawFunction): ProviderFunction => {
    const parameters = (raw.parameters ?? []).map(parameterOf);
    const rest = raw.rest && parameterOf(raw.rest);
    const returns = typeFromText(raw.returns.type);
    function run(args: readonly Value[]): Value {
      const { state, fault } = call({
        name,
        arguments: args.map((value, at) => pack(value, (parameters[at] ?? rest!).type)),
      });
      if (fault) throw new ValueError((fault.text ?? '').replace(/\.?\s*$/, ''));
      return unpack(state, returns);
    }
    return { ...raw, parameters, rest, returns, run };
  };
  return new Map(Object.entries(declared).map(([name, raw]) => [name, functionOf(name, raw)]));
}
