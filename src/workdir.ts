// Where a run takes place. It is handed to all that touches a file or starts a program, so one process can run many.
import { existsSync, mkdtempSync, statSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { isAbsolute, join, sep } from 'node:path';

export type Env = Readonly<Record<string, string | undefined>>;

/** Paths stay as users write them, in messages and in the state, and go through `path` on their way to the system. */
export class Workdir {
  private readonly prefix: string;

  constructor(
    /** The root module's folder: absolute, and with no link on the way. */
    readonly folder: string,
    readonly env: Env,
    /** The folder that the user was in, before -chdir. */
    readonly startFolder = folder,
  ) {
    // The dot tells our additions from a path that was absolute already.
    this.prefix = `${join(folder, sep)}.${sep}`;
  }

  /** Not normalised, since `..` after a link leads elsewhere than the text says. */
  path(given: string): string {
    return given === '' || isAbsolute(given) ? given : this.prefix + given;
  }

  /** Undoes `path` within a message. */
  shown(text: string): string {
    return text.replaceAll(this.prefix, '');
  }

  /** For a `catch`: throws the failure again, with its paths as they were given. */
  readonly rethrow = (thrown: Record<string, unknown>): never => {
    for (const key of ['message', 'detail'])
      if (String(thrown[key]).includes(this.prefix)) thrown[key] = this.shown(String(thrown[key]));
    throw thrown;
  };

  exists(given: string): boolean {
    return existsSync(this.path(given));
  }

  isFolder(given: string): boolean {
    return statSync(this.path(given), { throwIfNoEntry: false })?.isDirectory() ?? false;
  }

  get home(): string {
    return this.env.HOME || this.env.USERPROFILE || userInfo().homedir;
  }

  withHome(given: string): string {
    return /^~($|[/\\])/.test(given) ? join(this.home, given.slice(1)) : given;
  }

  /** A path in the folder that Terraform keeps its records in. */
  data(...parts: string[]): string {
    return join(this.env.TF_DATA_DIR || '.terraform', ...parts);
  }

  /** A path in the part of that folder that is ours alone. */
  ownData(...parts: string[]): string {
    return this.data('tsiac', ...parts);
  }

  /** An absolute path in the user's own cache, if there is one. */
  cache(...parts: string[]): string | undefined {
    const { XDG_CACHE_HOME, LOCALAPPDATA, HOME } = this.env;
    const caches = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && join(HOME, '.cache'));
    return caches ? this.path(join(caches, 'tsiac', ...parts)) : undefined;
  }

  /** Makes a temporary folder, for the caller to remove. */
  scratch(): string {
    return mkdtempSync(join(this.path(this.env.TMPDIR || tmpdir()), 'tsiac-'));
  }
}
