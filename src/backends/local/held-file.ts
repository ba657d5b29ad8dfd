// The operating system's lock on a local state, which is the one that Terraform takes and looks for.
import {
  closeSync,
  existsSync,
  fchmodSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  linkSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, sep } from 'node:path';
import { syncFolder } from '../../state/private-file';

type TryLock = (descriptor: number) => boolean;

/** Nothing on Windows, where a file that is held cannot be replaced, or on a system that the addon has no build for. */
export function systemLock(): TryLock | undefined {
  if (process.platform === 'win32') return undefined;
  let addon: { fs_ext_napi_try_lock(descriptor: number, offset: number, length: number, isExclusive: number): void };
  try {
    // The package's own search for its addon loads a dozen files, which is a fifth of a small plan's time.
    const load = createRequire(join(__dirname, sep));
    const builds = join(dirname(load.resolve('fs-native-extensions')), 'prebuilds');
    addon = load(join(builds, `${process.platform}-${process.arch}`, 'fs-native-extensions.node'));
  } catch {
    return undefined;
  }
  return (descriptor) => {
    try {
      addon.fs_ext_napi_try_lock(descriptor, 0, 0, 1);
      return true;
    } catch (thrown) {
      if ((thrown as NodeJS.ErrnoException).code !== 'EAGAIN') throw thrown;
      return false;
    }
  };
}

/** A state file that is open and locked. */
export class HeldFile {
  private constructor(
    private readonly path: string,
    private descriptor: number,
    private readonly tryLock: TryLock,
    /** There was no file, and the empty one is only there to be locked. */
    readonly isNew: boolean,
  ) {}

  /** Gives nothing if another run holds it. */
  static take(path: string, tryLock: TryLock): HeldFile | undefined {
    mkdirSync(dirname(path), { recursive: true });
    const isNew = !existsSync(path);
    const descriptor = openSync(path, 'a', 0o600);
    const file = new HeldFile(realpathSync(path), descriptor, tryLock, isNew);
    if (tryLock(descriptor) && file.isInPlace) return file;
    closeSync(descriptor);
    return undefined;
  }

  /** False once something that takes no lock has replaced or removed it. */
  get isInPlace(): boolean {
    return statSync(this.path, { throwIfNoEntry: false })?.ino === fstatSync(this.descriptor).ino;
  }

  /**
   * Terraform waits for its turn on the file that it first opened, and then reads and writes that one. So a locked
   * stand-in takes the name in one step, and the file itself comes back once it has the new text.
   */
  replace(text: string): void {
    const [standIn, aside] = [`${this.path}.new.tmp`, `${this.path}.old.tmp`];
    const removeBoth = (): void => [standIn, aside].forEach((each) => rmSync(each, { force: true }));
    removeBoth();
    let spare = openSync(standIn, 'a', 0o600);
    const swapIn = (name: string): void => {
      fchmodSync(spare, 0o600);
      ftruncateSync(spare);
      writeFileSync(spare, text);
      fsyncSync(spare);
      renameSync(name, this.path);
      [this.descriptor, spare] = [spare, this.descriptor];
      syncFolder(dirname(this.path));
    };
    const own = this.descriptor;
    try {
      this.tryLock(spare);
      linkSync(this.path, aside);
      swapIn(standIn);
      swapIn(aside);
    } catch (thrown) {
      // Once the stand-in has the name, the text is stored, and that file may as well stay.
      if (this.descriptor === own) throw thrown;
    } finally {
      closeSync(spare);
      removeBoth();
    }
  }

  release(): void {
    if (this.isNew && this.isInPlace && fstatSync(this.descriptor).size === 0) rmSync(this.path);
    closeSync(this.descriptor);
  }
}
