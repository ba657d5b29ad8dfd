// Installs tsiac as a user would, from a copy of the working tree, so that the checkout's own dist/ is never rebuilt.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import manifest from '../package.json';
import { useAws } from './support/aws';
import { commitAll } from './support/git';
import { startNotes } from './support/notes';
import { REPOSITORY, fixture, project, type Project } from './support/project';

const NPM_INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];
// npm installs every devDependency to build from a git URL, and these are most of them. The build uses none.
const CHECKERS = /^(@types\/|@eslint\/|(eslint|jest|prettier|typescript|typescript-eslint|fast-check|hcl2-parser)$)/;
// How long an install takes is up to the registry.
jest.setTimeout(600_000);
const copy = project();
const aws = useAws();

/** Without what `npm test` tells its scripts about the checkout. */
async function run(cwd: string, program: string, args: string[], extra = {}) {
  const own = Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name),
  );
  return (await promisify(execFile)(program, args, { cwd, env: { ...Object.fromEntries(own), ...extra } })).stdout;
}

beforeAll(() => {
  const listed = execFileSync('git', ['ls-files', '-coz', '--exclude-standard'], { cwd: REPOSITORY, encoding: 'utf8' });
  for (const name of listed.split('\0'))
    if (name && existsSync(join(REPOSITORY, name))) cpSync(join(REPOSITORY, name), copy.path(name));
  const devDependencies = Object.entries(manifest.devDependencies).filter(([name]) => !CHECKERS.test(name));
  copy.write('package.json', JSON.stringify({ ...manifest, devDependencies: Object.fromEntries(devDependencies) }));
  commitAll(copy);
});

async function installGlobally(...args: string[]) {
  const prefix = project();
  await run(prefix.folder, 'npm', [...NPM_INSTALL, '-g', '--omit=optional', '--prefix', prefix.folder, ...args]);
  return prefix.path('bin/tsiac');
}

async function installInProject(source: string) {
  const user = project({ 'package.json': '{}' });
  await run(user.folder, 'npm', [...NPM_INSTALL, source]);
  expect(readdirSync(user.path('node_modules/tsiac')).sort()).toEqual([
    'LICENSE',
    'README.md',
    'bin',
    'dist',
    'package.json',
  ]);
  expect(user.read('node_modules/tsiac/dist/NOTICES.txt')).toMatch(/^@aws-sdk\/client-kms [^]*Apache License/m);
  expect(user.exists('node_modules/@aws-sdk')).toBe(false);
  return user;
}

async function tellTheStory(program: string) {
  await aws.reset();
  const { folder } = fixture('ciphertext');
  const tsiac = (secret: string, ...args: string[]) =>
    run(folder, program, args, { ...aws.env, TF_VAR_api_key: secret });
  await tsiac('first-api-key', 'apply', '-auto-approve');
  expect(await tsiac('first-api-key', 'plan', '-detailed-exitcode')).toContain('No changes.');
  expect(await tsiac('second-api-key', 'apply', '-auto-approve', '-verify')).toContain('0 added, 1 changed');
}

/** Runs each command of the guide, and expects its comment in the output. */
async function followTheProviderGuide(user: Project) {
  const guide = readFileSync(join(REPOSITORY, 'docs/writing-a-provider.md'), 'utf8');
  const steps = [...guide.matchAll(/^(tsiac .*?) +# (.*)$/gm)];
  expect(steps).toHaveLength(6);
  cpSync(join(REPOSITORY, 'fixtures/notes'), user.folder, { recursive: true });
  const notes = await startNotes();
  const env = { ...notes.env, PATH: user.path('node_modules/.bin') + delimiter + process.env.PATH };
  for (const [, command, shown] of steps) expect(await run(user.folder, 'sh', ['-c', command], env)).toContain(shown);
  expect(await notes.list()).toEqual([]);
  const script = `
    import { provider } from 'tsiac/provider';
    import { createRequire } from 'node:module';
    const required = createRequire(import.meta.url)('tsiac/provider');
    console.log(typeof provider, provider === required.provider, await import('tsiac/dist/start.js').catch((e) => e.code));`;
  user.write('outside.mjs', script);
  expect(await run(user.folder, process.execPath, ['outside.mjs'])).toBe(
    'function true ERR_PACKAGE_PATH_NOT_EXPORTED\n',
  );
}

/** Checks the page's example against the shipped types, runs it, and expects what the page shows. */
async function followTheLibraryPage(user: Project) {
  const page = readFileSync(join(REPOSITORY, 'docs/library.md'), 'utf8');
  const [main, program, printed] = ['hcl', 'js', 'text'].map(
    (kind) => page.split(`\`\`\`${kind}\n`)[1].split('```')[0],
  );
  user.write('site/main.tf', main);
  user.write('deploy.mjs', program);
  const options = '--noEmit --strict --checkJs --module nodenext --target es2022 deploy.mjs'.split(' ');
  await run(user.folder, process.execPath, [require.resolve('typescript/lib/tsc'), ...options]);
  expect(await run(user.folder, process.execPath, ['deploy.mjs'])).toBe(printed);
}

test('installed globally from a git URL, it runs the ciphertext story', async () => {
  await tellTheStory(await installGlobally('--install-links', `git+${pathToFileURL(copy.folder)}`));
});

test('installed from its tarball, it runs the ciphertext story and the guides, and each chunk loads', async () => {
  symlinkSync(join(REPOSITORY, 'node_modules'), copy.path('node_modules'), 'junction');
  await run(copy.folder, 'npm', ['pack']);
  const tarball = copy.path(`tsiac-${manifest.version}.tgz`);
  await tellTheStory(await installGlobally(tarball));
  const user = await installInProject(tarball);
  await followTheProviderGuide(user);
  await followTheLibraryPage(user);
  const chunks = readdirSync(user.path('node_modules/tsiac/dist')).filter((name) => name.endsWith('.js'));
  const loader = join(REPOSITORY, 'test/support/load-chunks.js');
  const found = JSON.parse(await run(user.folder, process.execPath, [loader, user.path('node_modules/tsiac/dist')]));
  // The build leaves proxy scripts out, and a proxy's URL cannot ask for one.
  expect(found.faults).toEqual([expect.stringMatching(/lacks PacProxyAgent$/)]);
  expect(found.loaded).toBeGreaterThan(chunks.length - 5);
  expect(found.namesChecked).toBeGreaterThan(50);
});

test('each of the dependencies is loaded with require(), and so stays out of the bundle', () => {
  const required = (readdirSync(join(REPOSITORY, 'src'), { recursive: true }) as string[])
    .filter((name) => /(?<!\.test)\.ts$/.test(name))
    .flatMap((name) => [
      ...readFileSync(join(REPOSITORY, 'src', name), 'utf8').matchAll(
        /\b(?:require|load\.resolve)\('((?:@[^/]+\/)?[^/']+)/g,
      ),
    ])
    .map(([, name]) => name)
    .filter((name) => !/^(node:|\.)/.test(name));
  expect(required).toEqual(expect.arrayContaining(Object.keys(manifest.dependencies)));
});
