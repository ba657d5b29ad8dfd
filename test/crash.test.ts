// Kills real applies at random points. CI makes a few kills; `KILLS=200 npx jest test/crash` makes the full run.
import { IAM } from '@aws-sdk/client-iam';
import { KMS } from '@aws-sdk/client-kms';
import { S3 } from '@aws-sdk/client-s3';
import fc from 'fast-check';
import { readdirSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { installed } from './support/installed';
import { useAws } from './support/aws';
import { GATE, terraformData } from './support/blocks';
import { project, type Project } from './support/project';
import { untilItSays } from './support/waiting';

const KILLS = Number(process.env.KILLS ?? 6);
const KILLS_PER_CLOUD = 5;

// Each generation replaces everything: some objects by delete and create, some by create_before_destroy.
const CONFIGURATION = `
variable "generation" {}
resource "terraform_data" "generation" { input = var.generation }
resource "aws_kms_key" "key" {
  count       = 2
  description = "key \${count.index}"
  lifecycle { replace_triggered_by = [terraform_data.generation] }
}
resource "aws_iam_role" "app" {
  name = "app-\${var.generation}"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}
resource "aws_iam_policy" "app" {
  name   = "app-\${var.generation}"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }] })
  lifecycle { create_before_destroy = true }
}
resource "aws_iam_role_policy_attachment" "app" {
  role       = aws_iam_role.app.name
  policy_arn = aws_iam_policy.app.arn
}
resource "local_file" "note" {
  filename = "notes/\${var.generation}"
  content  = aws_kms_key.key[0].id
  provisioner "local-exec" { command = "true" }
}`;

const aws = useAws();

async function liveKeys(kms: KMS) {
  const { Keys = [] } = await kms.listKeys({ Limit: 1000 });
  const described = await Promise.all(Keys.map(({ KeyId }) => kms.describeKey({ KeyId })));
  return described.map(({ KeyMetadata }) => KeyMetadata!).filter(({ KeyState }) => KeyState === 'Enabled');
}

/** Starts an apply, and resolves once it has begun to change things. */
async function startApply(p: Project) {
  const { child, result } = p.start('apply', '-auto-approve');
  await untilItSays(child, /^Plan: /m);
  return { child, result };
}

test(
  `after each of ${KILLS} kills the next apply converges, with nothing orphaned or made twice`,
  async () => {
    const [kms, iam] = [new KMS(aws.clientSettings), new IAM(aws.clientSettings)];
    const tally = { killed: 0, adopted: 0, settled: 0 };
    const points = fc.sample(fc.noBias(fc.nat(1000)), { seed: 20261225, numRuns: KILLS * 3 });
    let p!: Project;
    let duration = 0;
    for (let generation = 0; tally.killed < KILLS; generation++) {
      if (generation % KILLS_PER_CLOUD === 0) {
        await aws.reset();
        await aws.set({ latencyMs: 15 });
        p = project({ 'main.tf': CONFIGURATION }, aws.env);
      }
      p.env.TF_VAR_generation = String(generation);
      const { child, result } = await startApply(p);
      const started = Date.now();
      // The first apply is only timed, to know over what span to spread the kills.
      const ended = await Promise.race([
        result,
        ...(duration ? [setTimeout((points[generation] / 1000) * duration)] : []),
      ]);
      if (ended) duration = Date.now() - started;
      else if (child.exitCode === null) process.kill(-child.pid!, 'SIGKILL');
      if ((await result).code === null) tally.killed++;
      await aws.idle();

      // As a user would: look for each object that is in doubt, and tell.
      const { stderr } = await p.ok('plan');
      const known = (await p.ok('state', 'pull')).stdout;
      tally.adopted += stderr.match(/was adopted/g)?.length ?? 0;
      for (const [, address, index] of stderr.matchAll(/tsiac settle '(aws_kms_key\.key\[(\d)\])'/g)) {
        const found = (await liveKeys(kms)).find(
          (key) => key.Description === `key ${index}` && !known.includes(key.KeyId!),
        );
        await p.ok('settle', address, ...(found ? [found.KeyId!] : []));
        tally.settled++;
      }
      await p.apply('-verify');
      const stored = p.read('terraform.tfstate');
      expect((await liveKeys(kms)).map(({ KeyId }) => stored.includes(KeyId!))).toEqual([true, true]);
      const { Roles } = await iam.listRoles();
      const { Policies } = await iam.listPolicies({ Scope: 'Local' });
      expect([Roles!.map(({ RoleName }) => RoleName), Policies!.map(({ PolicyName }) => PolicyName)]).toEqual([
        [`app-${generation}`],
        [`app-${generation}`],
      ]);
      expect(readdirSync(p.path('notes'))).toEqual([String(generation)]);
      expect(p.exists('terraform.tfstate.journal')).toBe(false);
    }
    if (process.env.KILLS) console.info(tally);
  },
  60_000 + KILLS * 20_000,
);

test("an interrupt of the whole process group lets a binary's creates finish, and none is made twice", async () => {
  await aws.reset();
  await aws.set({ latencyMs: 400 });
  const p = project(
    { 'main.tf': 'resource "aws_vpc" "each" {\n count = 6\n cidr_block = "10.${count.index}.0.0/16"\n}' },
    aws.env,
  );
  await p.ok('init', `-plugin-dir=${installed('provider-binaries', 'aws')}`);
  let creates = 0;
  const countCreates = async () => (creates += (await aws.calls()).filter((call) => call === 'ec2:CreateVpc').length);
  for (const signal of ['SIGINT', 'SIGHUP']) {
    const { child, result } = p.start('apply', '-auto-approve', '-parallelism=2');
    await untilItSays(child, /Creating/);
    await setTimeout(200);
    process.kill(-child.pid!, signal);
    expect((await result).code).toBe(1);
    expect(p.state().resources[0].instances.filter(({ status }: any) => !status)).toHaveLength(await countCreates());
  }
  await aws.set({});
  await p.apply();
  expect(await countCreates()).toBe(6);
}, 300_000);

describe('a create that got no answer', () => {
  const KEY = 'resource "aws_kms_key" "main" {}\n';

  async function killedWhileCreating(text: string) {
    await aws.reset();
    const kms = new KMS(aws.clientSettings);
    await new S3(aws.clientSettings).createBucket({ Bucket: 'states' });
    await aws.set({ faults: [{ call: 'kms:CreateKey', times: 1, hang: true }] });
    const p = project({ 'main.tf': text }, aws.env);
    const { child, result } = await startApply(p);
    while ((await liveKeys(kms)).length === 0) await setTimeout(50);
    process.kill(-child.pid!, 'SIGKILL');
    await result;
    return { p, keys: () => liveKeys(kms) };
  }

  test('stops that create alone, follows a move, and is settled by one command', async () => {
    const { p, keys } = await killedWhileCreating(KEY);
    p.write(
      'main.tf',
      `${KEY.replace('main', 'next') + terraformData('other')}moved {\n from = aws_kms_key.main\n to = aws_kms_key.next\n}`,
    );
    expect(await p.refuses('apply', '-auto-approve')).toMatch(
      /other: Creation complete[^]*tsiac settle aws_kms_key.next/,
    );
    await p.ok('settle', 'aws_kms_key.next', (await keys())[0].KeyId!);
    await p.expectQuiet();
    expect(await keys()).toHaveLength(1);
    expect(await p.refuses('settle', 'aws_kms_key.next')).toContain('Nothing to settle');
  });

  test('is still known after Terraform has written the state', async () => {
    const { p } = await killedWhileCreating(KEY);
    await p.refuses('apply', '-auto-approve');
    p.write('terraform.tfstate', JSON.stringify({ ...p.state(), tsiac: undefined }));
    expect(await p.refuses('apply', '-auto-approve')).toContain('tsiac settle aws_kms_key.main');
  });

  test('is known on another machine, if the state is remote', async () => {
    const text = `${KEY}terraform {\n backend "s3" {\n bucket = "states"\n key = "app"\n use_path_style = true\n use_lockfile = false\n}\n}`;
    const { keys } = await killedWhileCreating(text);
    const elsewhere = project({ 'main.tf': text }, aws.env);
    expect(await elsewhere.refuses('apply', '-auto-approve')).toContain('tsiac settle aws_kms_key.main');
    expect(await keys()).toHaveLength(1);
    await elsewhere.ok('settle', 'aws_kms_key.main');
    await elsewhere.apply('-verify');
  });
});

describe('a run that is stopped', () => {
  async function startGated() {
    const p = project({
      'main.tf': terraformData('gate', GATE) + terraformData('after', 'depends_on = [terraform_data.gate]'),
    });
    const run = p.start('apply', '-auto-approve');
    await p.waitFor('waiting');
    return { p, ...run };
  }

  test.each(['SIGTERM', 'SIGHUP'] as const)(
    'by %s starts nothing new, records what finishes, and unlocks',
    async (signal) => {
      const { p, child, result } = await startGated();
      child.kill(signal);
      await untilItSays(child, /^Stopping: /m);
      p.write('release', '');
      expect((await result).code).toBe(1);
      expect(p.exists('.terraform.tfstate.lock.info')).toBe(false);
      expect(await p.changes()).toEqual(['terraform_data.after:create']);
    },
  );

  test('by a second interrupt ends at once, and still knows the unfinished object', async () => {
    const { p, child, result } = await startGated();
    child.kill('SIGINT');
    await untilItSays(child, /^Stopping: /m);
    // One that follows at once is taken for a launcher's echo.
    await setTimeout(200);
    child.kill('SIGINT');
    expect((await result).code).toBe(1);
    p.write('release', '');
    expect(await p.changes()).toEqual(['terraform_data.after:create', 'terraform_data.gate:delete-create']);
  });

  test('by nothing more than a closed output pipe goes on to the end', async () => {
    const { p, child, result } = await startGated();
    child.stdout!.destroy();
    child.stderr!.destroy();
    p.write('release', '');
    expect((await result).code).toBe(0);
    await p.expectQuiet();
  });
});
