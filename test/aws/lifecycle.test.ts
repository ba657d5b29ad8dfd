// Takes every type through its life, all in one configuration, against moto with the delays and pages of real AWS.
// Each step starts where the last one ended.
import { isDeepStrictEqual } from 'node:util';
import { aws as provider } from '../../src/providers/aws';
import { useAws } from '../support/aws';
import { importing } from '../support/blocks';
import { project, type Project } from '../support/project';
import { attributesIn, cases, files, importIdsIn } from './cases';

const UPDATED = '-var=updated=true';
// Other resources change these, so a refresh may find them changed whatever the plan said.
const KEPT_BY_OTHERS = /^aws_iam_(policy\.\w+\.attachment_count|role\.holder\.(inline_policy|managed_policy_arns))$/;

const managed = [...cases].filter(([address]) => !address.startsWith('data.'));
const withoutReads = (changes: string[]) => changes.filter((change) => !change.startsWith('data.'));

const aws = useAws();
let p: Project;
beforeAll(async () => {
  await aws.set({ strict: true });
  p = project(files, aws.env);
});

/** The names of the attributes that a change shows as known, at least in part, and that differ in `actual`. */
function knownButDifferent({ after, after_unknown }: any, actual: any): string[] {
  const holds = (shown: any, unknown: any, found: any): boolean => {
    if (unknown === true) return true;
    if (!/true/.test(JSON.stringify(unknown ?? false))) return isDeepStrictEqual(shown ?? null, found ?? null);
    return Object.keys(shown).every((key) => holds(shown[key], unknown[key], found?.[key]));
  };
  return Object.keys(after).filter((name) => !holds(after[name], after_unknown?.[name], actual[name]));
}

async function applyAndCheckWhatWasKnown(...args: string[]) {
  const plan = await p.plan(...args);
  await p.apply(...args);
  await p.apply('-refresh-only', ...args);
  const stored = attributesIn(p.state());
  const broken = plan.resource_changes
    .filter(({ mode }: any) => mode === 'managed')
    .flatMap(({ address, change }: any) =>
      knownButDifferent(change, stored.get(address)).map((name) => `${address}.${name}`),
    );
  expect(broken.filter((path: string) => !KEPT_BY_OTHERS.test(path))).toEqual([]);
  await p.expectQuiet(...args);
}

test('every type of the catalogue has a case', () => {
  const types = [...provider.typeNames('managed'), ...provider.typeNames('data').map((type) => `data.${type}`)];
  const covered = new Set([...cases.keys()].map((address) => address.replace(/\.\w+$/, '')));
  expect(types.filter((type) => !covered.has(type))).toEqual([]);
});

test('a create gives what the plan showed, and the next plan is empty', async () => {
  await applyAndCheckWhatWasKnown();
  const expected = [...cases].map(([address, each]) => [address, each.expected ?? {}]);
  expect(Object.fromEntries(attributesIn(p.state()))).toMatchObject(Object.fromEntries(expected));
});

test('an update is made in place where AWS can, and what the plan showed as known stays so', async () => {
  const expected = managed.flatMap(([address, { update }]) => (update ? `${address}:${update}` : []));
  expect(withoutReads(await p.changes(UPDATED))).toEqual(expected.sort());
  await applyAndCheckWhatWasKnown(UPDATED);
});

test('a change made outside is noticed, and one apply undoes it', async () => {
  const stored = attributesIn(p.state());
  for (const [address, { drift }] of managed) await drift?.cause(stored.get(address)!, aws.clientSettings);
  const expected = managed.flatMap(([address, { drift }]) => (drift ? `${address}:${drift.action}` : []));
  expect(await p.changes(UPDATED)).toEqual(expect.arrayContaining(expected));
  await p.apply(UPDATED);
  await p.expectQuiet(UPDATED);
});

test('an import finds every argument that AWS keeps', async () => {
  const state = p.state();
  const ids = importIdsIn(attributesIn(state));
  const resources = state.resources.filter(
    ({ mode, type, name }: any) => mode === 'data' || !ids.has(`${type}.${name}`),
  );
  const imports = [...ids].map(([to, id]) => importing(to, id));
  const importer = project(
    { ...files, 'imports.tf': imports.join(''), 'terraform.tfstate': JSON.stringify({ ...state, resources }) },
    aws.env,
  );
  const changes = (await importer.plan(UPDATED)).resource_changes.filter(({ change }: any) => change.importing);
  const missed = changes.map(({ address, change }: any) => [
    address,
    knownButDifferent(change, change.before ?? {}).sort(),
  ]);
  const expected = [...ids.keys()].map((address) => [address, cases.get(address)!.notImported?.toSorted() ?? []]);
  expect(Object.fromEntries(missed)).toEqual(Object.fromEntries(expected));
});

test('a destroy leaves nothing that a refresh can find', async () => {
  const state = p.state();
  await p.destroy(UPDATED);
  expect(p.state().resources).toEqual([]);
  const resources = state.resources.filter(({ mode }: any) => mode === 'managed');
  const witness = project(
    { 'main.tf': 'provider "aws" {}\n', 'terraform.tfstate': JSON.stringify({ ...state, resources }) },
    aws.env,
  );
  const onlyInState = managed.filter(([address]) => address.startsWith('aws_kms_ciphertext.'));
  expect(await witness.changes()).toEqual(onlyInState.map(([address]) => `${address}:delete`).sort());
});
