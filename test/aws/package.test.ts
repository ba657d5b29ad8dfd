// A deployment package that no hash in the configuration speaks for.
import { Lambda } from '@aws-sdk/client-lambda';
import { useAws } from '../support/aws';
import { lambdaPackage } from './cases';
import { configuredFor, lambdaWith } from './configuration';

const aws = useAws();
beforeEach(() => aws.reset());

const configured = configuredFor(aws);
const unhashed = (settings = '') => lambdaWith(settings).replace(/source_code_hash = .*/, '');
const LAYER = '\nresource "aws_lambda_layer_version" "app" {\nlayer_name = "app"\nfilename = "app.zip"\n}';
const upload = (source: string) =>
  new Lambda(aws.clientSettings).updateFunctionCode({ FunctionName: 'app', ZipFile: lambdaPackage(source) });

test('is deployed and published when it changes, to a function and a layer', async () => {
  const p = configured(unhashed('publish = true') + LAYER);
  await p.apply();
  p.write('app.zip', lambdaPackage('next'));
  expect(await p.changes()).toEqual(['aws_lambda_function.app:update', 'aws_lambda_layer_version.app:delete-create']);
  await p.apply();
  expect(await p.output('version')).toBe('2');
  await p.expectQuiet();
});

test("leaves a pipeline's code alone, and is no change when it is that code, is missing or is ignored", async () => {
  const p = configured(unhashed());
  await p.apply();
  await upload('pipeline');
  await p.expectQuiet();
  p.write('app.zip', lambdaPackage('pipeline'));
  await p.expectQuiet();
  p.remove('app.zip');
  await p.expectQuiet();
  p.write('app.zip', lambdaPackage('placeholder'));
  p.write('main.tf', unhashed('lifecycle { ignore_changes = [filename] }'));
  await p.expectQuiet();
});

test('is refused if it changes after a plan is saved, and stays pending if its upload fails', async () => {
  const p = configured(unhashed('timeout = var.step'));
  await p.apply();
  await p.ok('plan', '-var=step=2', '-out=plan');
  p.write('app.zip', lambdaPackage('next'));
  await aws.set({ faults: [{ call: 'lambda:PUT /2015-03-31/functions/app/code', times: 1, status: 400, code: 'No' }] });
  expect(await p.refuses('apply', 'plan')).toContain('has changed since the plan was made');
  await p.refuses('apply', '-auto-approve', '-var=step=3');
  expect(await p.changes('-var=step=3')).toEqual(['aws_lambda_function.app:update']);
});

test('is refused after a plan is saved, also where its hash is not made from the file', async () => {
  const p = configured(unhashed('source_code_hash = "release-1"'));
  await p.ok('plan', '-out=plan');
  p.write('app.zip', lambdaPackage('next'));
  expect(await p.refuses('apply', 'plan')).toContain('has changed since the plan was made');
});

test('does not replace an imported layer that holds it, until it changes', async () => {
  const p = configured(LAYER);
  await p.apply();
  const { id } = p.state().resources[0].instances[0].attributes;
  await p.ok('state', 'rm', 'aws_lambda_layer_version.app');
  await p.ok('import', 'aws_lambda_layer_version.app', id);
  expect(await p.changes()).toEqual(['aws_lambda_layer_version.app:update']);
  p.write('other.zip', lambdaPackage('next'));
  p.write('main.tf', LAYER.replace('app.zip', 'other.zip'));
  expect(await p.changes()).toEqual(['aws_lambda_layer_version.app:delete-create']);
  p.write('main.tf', LAYER);
  await p.apply();
  expect(p.state().resources[0].instances[0].attributes.id).toBe(id);
  await p.expectQuiet();
});

test('is watched from the first apply on, in a state that does not say what was uploaded', async () => {
  const p = configured(unhashed());
  await p.apply();
  await upload('pipeline');
  p.write(
    'terraform.tfstate',
    JSON.stringify(p.state(), (key, value) => (key === 'tsiac' ? undefined : value)),
  );
  expect((await p.apply()).output).toMatch(
    /No changes[^]*Cannot tell whether the file|Cannot tell whether the file[^]*No changes/,
  );
  p.write('app.zip', lambdaPackage('next'));
  expect(await p.changes()).toEqual(['aws_lambda_function.app:update']);
});
