import { engine } from '../../../test/support/engine';
import { fakeCloud } from '../../../test/support/fake-cloud';
import { until } from '../../../test/support/waiting';

test('the reads of a slow type hold up no other type, and stay bounded', async () => {
  const cloud = fakeCloud();
  const run = engine(cloud.providers);
  const text = `resource "fake_thing" "a" {\n count = 300\n label = "slow"\n}\nresource "fake_unique" "z" { label = "quick" }`;
  await run.apply(text);
  const reads = (label: string) => cloud.calls.filter((call) => call.action === 'read' && call.label === label).length;
  let answer = () => {};
  const answered = new Promise<void>((resolve) => (answer = resolve));
  cloud.hold = (label) => (label === 'slow' ? answered : undefined);
  const planning = run.changes(text);
  await until(() => reads('quick') === 1).finally(() => setImmediate(answer));
  expect(reads('slow')).toBe(64);
  expect(await planning).toEqual([]);
});
