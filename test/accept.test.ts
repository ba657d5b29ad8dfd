import { fixture } from './support/project';

test('a difference that came back can be accepted, for that pair of values alone, and taken back', async () => {
  const p = fixture('rules/accept');
  await p.apply();
  expect(await p.refuses('accept', 'cloud_link.logs')).toContain('Nothing to accept');
  await p.apply();
  expect((await p.ok('plan')).stdout).toMatch(/kind came back.*tsiac accept cloud_link.logs/);
  await p.ok('accept', 'cloud_link.logs');
  await p.expectQuiet();
  expect((await p.ok('why', 'cloud_link.logs')).stdout).toContain('kind: accepted');
  expect(JSON.stringify(p.state().resources[0].instances[0].tsiac)).not.toMatch(/custom/i);

  // Another update sends what is configured, and the acceptance outlives it.
  await p.apply('-var=note=two', '-verify');
  expect(p.read('sent')).toBe('CustomLogs '.repeat(3));
  await p.apply('-verify');

  expect(await p.changes('-var=kind=AuditLogs')).toEqual(['cloud_link.logs:update']);
  p.write('remote', 'metrics');
  expect((await p.expectExit(2, 'plan', '-detailed-exitcode')).stdout).not.toContain('tsiac accept');
  p.write('remote', 'customlogs');
  await p.ok('accept', '-undo', 'cloud_link.logs');
  expect(await p.changes()).toEqual(['cloud_link.logs:update']);
});

test('the stored sample of an accepted difference still quiets it', async () => {
  const p = fixture('rules/accept');
  p.write('terraform.tfstate', fixture('formats/accepted').read('terraform.tfstate'));
  p.write('remote', 'customlogs');
  await p.expectQuiet();
  await p.ok('accept', '-undo', 'cloud_link.logs');
  expect((await p.ok('plan')).stdout).toContain('tsiac accept');
});
