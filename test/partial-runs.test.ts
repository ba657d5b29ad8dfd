// A run that covers only a part does all of that part, and nothing else.
import { terraformData } from './support/blocks';
import { project } from './support/project';

test('a destroy validates its variables', async () => {
  const rule = 'validation {\n condition = var.stage == "dev"\n error_message = "Only dev."\n}';
  const p = project({ 'main.tf': `variable "stage" {\n ${rule}\n}\n${terraformData('a')}` });
  await p.apply('-var=stage=dev');
  expect(await p.refuses('destroy', '-auto-approve', '-var=stage=prod')).toContain('Only dev.');
  expect(p.state().resources).toHaveLength(1);
});

test('a targeted apply makes no other move, and writes no other output', async () => {
  const p = project({ 'main.tf': `${terraformData('a') + terraformData('old')}output "note" { value = "one" }` });
  await p.apply();
  const moved = 'moved {\n from = terraform_data.old\n to = terraform_data.new\n}\n';
  p.write(
    'main.tf',
    `${terraformData('a', 'input = 1') + terraformData('new') + moved}output "note" { value = "two" }`,
  );
  await p.apply('-target=terraform_data.a');
  expect([(await p.ok('state', 'list')).stdout, await p.output('note')]).toEqual([
    'terraform_data.a\nterraform_data.old\n',
    'one',
  ]);
});

test('a saved plan that leaves a block waiting does its part, and fails', async () => {
  const p = project({ 'main.tf': terraformData('a') + terraformData('b', 'for_each = toset([terraform_data.a.id])') });
  await p.ok('plan', '-out=saved');
  expect(await p.refuses('apply', 'saved')).toMatch(/1 added[^]*terraform_data.b/);
  expect((await p.apply('-verify')).stdout).toContain('1 added');
});
