// Kills real applies at random points. CI makes a few kills; `KILLS=200 npx jest test/crash` makes the full run.
import { IAM } from '@aws-sdk/client-iam';
import { KMS } from '@aws-sdk/client-kms';
import fc from 'fast-check';
import { readdirSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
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
  `after each of ${KILLS} kills the next apply converges, with nothing orphaned or silently duplicated`,
  async () => {
    const [kms, iam] = [new KMS(aws.clientSettings), new IAM(aws.clientSettings)];
    const tally = { killed: 0, adopted: 0, reported: 0 };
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

      const { output } = await p.apply('-verify');
      const reported = output.match(/may exist outside the state\s+.*create aws_kms_key/g)?.length ?? 0;
      tally.adopted += output.match(/was adopted/g)?.length ?? 0;
      tally.reported += reported;
      const stored = p.read('terraform.tfstate');
      const strays = (await liveKeys(kms)).filter(({ KeyId }) => !stored.includes(KeyId!));
      expect(strays.length).toBeLessThanOrEqual(reported);
      for (const { KeyId } of strays) await kms.scheduleKeyDeletion({ KeyId });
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

describe('a run that is stopped', () => {
  async function startGated() {
    const p = project({
      'main.tf': terraformData('gate', GATE) + terraformData('after', 'depends_on = [terraform_data.gate]'),
    });
    const run = p.start('apply', '-auto-approve');
    await p.waitFor('waiting');
    return { p, ...run };
  }

  test('by SIGTERM starts nothing new, records what finishes, and unlocks', async () => {
    const { p, child, result } = await startGated();
    child.kill('SIGTERM');
    await untilItSays(child, /^Stopping: /m);
    p.write('release', '');
    expect((await result).code).toBe(1);
    expect(p.exists('.terraform.tfstate.lock.info')).toBe(false);
    expect(await p.changes()).toEqual(['terraform_data.after:create']);
  });

  test('by a second interrupt ends at once, and still knows the unfinished object', async () => {
    const { p, child, result } = await startGated();
    child.kill('SIGINT');
    await untilItSays(child, /^Stopping: /m);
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
