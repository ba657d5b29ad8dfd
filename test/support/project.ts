// A scratch folder in which tests run the built command, as a user would.
import { spawn, type ChildProcess } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { Workdir } from '../../src/workdir';
import { atEnd } from './cleanup';
import { until } from './waiting';

export const REPOSITORY = join(__dirname, '../..');
export const BIN = join(REPOSITORY, 'bin/tsiac.js');

export interface Result {
  code: number | null;
  stdout: string;
  stderr: string;
  output: string;
}

/** For text that was wrapped or aligned. */
export const oneLine = (text: string) => text.replace(/\s+/g, ' ');

export class Project {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'tsiac-test-')));
  /** All that was printed for people so far. */
  printed = '';

  constructor(readonly env: Record<string, string | undefined>) {
    atEnd(() => rmSync(this.folder, { recursive: true, force: true }));
  }

  /** For code that runs in this process. */
  get workdir() {
    return new Workdir(this.folder, { ...process.env, ...this.env });
  }

  path = (name: string) => join(this.folder, name);
  exists = (name: string) => existsSync(this.path(name));
  read = (name: string) => readFileSync(this.path(name), 'utf8');
  remove = (name: string) => rmSync(this.path(name), { recursive: true });
  state = () => JSON.parse(this.read('terraform.tfstate'));

  write(name: string, content: string | Buffer) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  edit(name: string, from: string | RegExp, to: string) {
    expect(this.read(name)).toMatch(from);
    this.write(name, this.read(name).replace(from, to));
  }

  /** Starts a run in its own process group, for tests that signal it or answer it. */
  start(...args: string[]): { child: ChildProcess; result: Promise<Result> } {
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd: this.folder,
      env: { ...process.env, ...this.env },
      detached: true,
    });
    const result = { stdout: '', stderr: '', output: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text) => {
        result[name] += text;
        result.output += text;
        if (!args.includes('-json') && !args.includes('-raw') && !args.includes('pull')) this.printed += text;
      });
    }
    child.stdin.on('error', () => undefined);
    return { child, result: new Promise((resolve) => child.on('close', (code) => resolve({ ...result, code }))) };
  }

  answer(input: string, ...args: string[]) {
    const { child, result } = this.start(...args);
    child.stdin!.end(input);
    return result;
  }

  run = (...args: string[]) => this.answer('', ...args);

  async expectExit(code: number, ...args: string[]) {
    const result = await this.run(...args);
    if (result.code !== code)
      throw new Error(`tsiac ${args.join(' ')} exited with ${result.code}, not ${code}:\n${result.output}`);
    return result;
  }

  ok = (...args: string[]) => this.expectExit(0, ...args);
  apply = (...args: string[]) => this.ok('apply', '-auto-approve', ...args);
  destroy = (...args: string[]) => this.ok('destroy', '-auto-approve', ...args);
  expectQuiet = (...args: string[]) => this.ok('plan', '-detailed-exitcode', ...args);
  output = async (name: string) => (await this.ok('output', '-raw', name)).stdout;

  /** Expects exit code 1 and no stack trace, and gives what was printed. */
  async refuses(...args: string[]) {
    const { output } = await this.expectExit(1, ...args);
    expect(output).not.toMatch(/^\s+at .*:\d+:\d+/m);
    return output;
  }

  /** The JSON of a new plan. */
  async plan(...args: string[]) {
    await this.ok('plan', '-out=.test.plan', ...args);
    return JSON.parse((await this.ok('show', '-json', '.test.plan')).stdout);
  }

  /** Such as `terraform_data.a:delete-create`, sorted. */
  async changes(...args: string[]): Promise<string[]> {
    const { resource_changes: changes = [] } = await this.plan(...args);
    const all = changes.map(({ address, change }: any) => `${address}:${change.actions.join('-')}`);
    return all.filter((change: string) => !change.endsWith(':no-op')).sort();
  }

  waitFor = (name: string) =>
    until(
      () => this.exists(name),
      () => `${name} never appeared:\n${this.printed}`,
    );
}

export function project(files: Record<string, string | Buffer> = {}, env: Record<string, string | undefined> = {}) {
  const made = new Project({ ...env });
  for (const [name, content] of Object.entries(files)) made.write(name, content);
  return made;
}

/** A copy of a folder under fixtures/, without what a run there has left. In formats/, that is the fixture. */
export function fixture(name: string, env: Record<string, string | undefined> = {}) {
  const made = project({}, env);
  cpSync(join(REPOSITORY, 'fixtures', name), made.folder, {
    recursive: true,
    filter: (path) => name.startsWith('formats/') || !/^(\.terraform|terraform\.tfstate)/.test(basename(path)),
  });
  return made;
}
