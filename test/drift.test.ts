import { IAM } from '@aws-sdk/client-iam';
import { useAws } from './support/aws';
import { fixture } from './support/project';

const aws = useAws();

test('drift reports what no block covers, through later applies, until it is accepted', async () => {
  const p = fixture('rules/parent', aws.env);
  await p.apply();
  await p.ok('drift');
  const RoleName = p.state().resources.find(({ type }: any) => type === 'aws_iam_role').instances[0].attributes.name;
  const iam = new IAM(aws.clientSettings);
  const PolicyDocument = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}';
  const PolicyArn = (await iam.createPolicy({ PolicyName: 'Administrator', PolicyDocument })).Policy!.Arn!;
  await iam.attachRolePolicy({ RoleName, PolicyArn });

  const stored = p.read('terraform.tfstate');
  expect((await p.expectExit(2, 'drift', '-format=markdown')).stdout).toMatch(/^### Drift: 1 object[^]*Administrator/);
  expect(p.read('terraform.tfstate')).toBe(stored);
  await p.apply();
  expect(JSON.parse((await p.expectExit(2, 'drift', '-json')).stdout).drift).toEqual([
    {
      address: 'aws_iam_role.app',
      kind: 'added',
      attribute: 'managed_policy_arns',
      text: expect.stringContaining(PolicyArn),
    },
  ]);
  await p.ok('accept', 'aws_iam_role.app');
  await p.ok('drift');
});

test('the stored sample of the last apply still names an edit', async () => {
  const p = fixture('formats/last-apply');
  await p.expectQuiet();
  expect((await p.ok('plan', '-var=image=v2')).stdout).toContain('var.image went from "v1" to "v2"');
  p.edit('main.tf', 'host', 'server');
  expect((await p.ok('plan')).stdout).toMatch(/main.tf:\d+ was edited: 1 change$/m);
});
