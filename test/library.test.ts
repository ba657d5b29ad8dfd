import { inspect } from 'node:util';
import { openProject, Secret, TsiacError, UNKNOWN } from '../src';
import { GATE, terraformData } from './support/blocks';
import { project } from './support/project';

async function open(text: string, options = {}) {
  const p = project({ 'main.tf': text });
  const events: any[] = [];
  return {
    p,
    events,
    lib: await openProject({ directory: p.folder, onEvent: (event) => events.push(event), ...options }),
  };
}

test('projects run at once with their own variables and environment, and leave the process alone', async () => {
  const text = `variable "a" {}\nvariable "b" {}\n${terraformData('x', 'input = var.a')}output "o" { value = [terraform_data.x.output, var.b] }`;
  const look = () => [
    process.cwd(),
    { ...process.env },
    process.eventNames().map((name) => process.listenerCount(name)),
  ];
  const [before, written] = [look(), jest.spyOn(process.stdout, 'write')];
  const outputs = await Promise.all(
    [1.5, { k: ['${x}'] }].map(async (a, at) => {
      const { lib } = await open(text, { variables: { a }, env: { TF_VAR_b: `b${at}` } });
      await lib.apply(await lib.plan());
      expect((await lib.plan()).hasChanges).toBe(false);
      return (await lib.outputs()).o.value;
    }),
  );
  expect(outputs).toEqual([
    [1.5, 'b0'],
    [{ k: ['${x}'] }, 'b1'],
  ]);
  expect([look(), written.mock.calls]).toEqual([before, []]);
});

test('a secret shows only on request, also in the project that it is passed to', async () => {
  const first = await open(
    `${terraformData('a', 'input = sensitive("made-up-secret")')}output "o" { value = terraform_data.a.output }`,
  );
  const plan = await first.lib.plan();
  const applied = await first.lib.apply(plan);
  const { value } = applied.outputs.o;
  const second = await open(`variable "v" {}\n${terraformData('b', 'input = upper(var.v)')}`, {
    variables: { v: value },
  });
  const all = [plan, applied, first.events, await second.lib.plan()];
  expect(inspect(all, { depth: null, showHidden: true, getters: true }) + JSON.stringify(all)).not.toMatch(/made-up/i);
  expect(plan.changes[0].after).toMatchObject({ id: UNKNOWN, input: expect.any(Secret) });
  expect((value as Secret).reveal()).toBe('made-up-secret');
});

test('a failure carries its diagnostics, and a plan applies once', async () => {
  const { p, lib } = await open(terraformData('a'));
  const plan = await lib.plan();
  p.write('main.tf', `\n${terraformData('a', 'imput = 1')}`);
  await lib.apply(plan);
  await expect(lib.apply(plan)).rejects.toThrow('stale');
  const diagnostics = [{ summary: 'Unsupported argument', file: 'main.tf', line: 3 }];
  expect(await lib.validate()).toMatchObject({ valid: false, diagnostics });
  const thrown = await lib.plan().catch((each) => each);
  expect([thrown instanceof TsiacError, thrown.diagnostics]).toMatchObject([true, diagnostics]);
  await expect(openProject({ directory: p.path('main.tf') })).rejects.toThrow('not a folder');
});

test.each(['signal', 'close'])(
  '%s stops an apply, which records what finishes and holds the lock until then',
  async (how) => {
    const { p, lib, events } = await open(
      terraformData('gate', GATE) + terraformData('after', 'depends_on = [terraform_data.gate]'),
    );
    const stop = new AbortController();
    const applying = lib.apply(await lib.plan(), { signal: stop.signal }).catch((thrown) => thrown.message);
    await p.waitFor('waiting');
    await expect(lib.plan()).rejects.toThrow(/lock/);
    const stopped = how === 'close' ? lib.close() : stop.abort();
    p.write('release', '');
    await stopped;
    expect(await applying).toContain('Interrupted');
    expect(events).toContainEqual({ type: 'finished', address: 'terraform_data.gate', action: 'create' });
    expect(await p.changes()).toEqual(['terraform_data.after:create']);
  },
);

test('a listener that throws loses nothing', async () => {
  const onEvent = ({ type }: any) => type === 'finished' && JSON.parse('{');
  const { p, lib } = await open(terraformData('a') + terraformData('b', 'depends_on = [terraform_data.a]'), {
    onEvent,
  });
  await expect(lib.apply(await lib.plan())).rejects.toThrow('JSON');
  expect(await p.changes()).toEqual(['terraform_data.b:create']);
});
