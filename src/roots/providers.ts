// The providers of one root: those that are built in, those that users wrote, and the binaries that are installed.
import type { ModuleNode } from '../config/model';
import { isUserProvider, namingOf } from '../config/user-providers';
import type { ProviderSupply } from '../engine/graph/provider-wiring';
import { isPartial, type PlanOptions } from '../engine/plan/plan';
import type { SavedPlan } from '../engine/plan/plan-file';
import { fail } from '../language/syntax/diagnostics';
import { cached } from '../maps';
import type { PluginProvider } from '../providers/plugin';
import type { SharedPools } from '../providers/plugin/pool';
import type { Provider } from '../providers/provider';
import { BUILTIN_SOURCE, nativeProvider } from '../providers/registry';
import { withRules } from '../providers/rules';
import { LANGUAGE_VERSION } from '../state/state';
import type { Workdir } from '../workdir';
import { expectBinaries, expectedBinaries } from './expected-binaries';

const pinOf = (provider: Provider | undefined): string | undefined => provider?.version ?? provider?.codeDigest?.();

export class Providers {
  /** Its required_providers say where the code of users' providers is, and which versions are wanted. */
  configuration: ModuleNode | undefined;
  private readonly opened = new Map<string, Promise<Provider | undefined>>();
  private readonly binaries = new Map<string, Promise<PluginProvider | undefined>>();
  private hasStartedAhead = false;
  private readonly stops: (() => Promise<void>)[] = [];
  private readonly pinsOtherAws = new WeakMap<ModuleNode, boolean>();

  constructor(
    private readonly workdir: Workdir,
    private readonly beforeUsersCode: () => void,
    private readonly sharedPools?: SharedPools,
  ) {}

  readonly supply: ProviderSupply = async (source, onlyBinary) => {
    if (isUserProvider(source)) return onlyBinary ? undefined : this.openWritten(source);
    return (
      (onlyBinary ? undefined : await this.builtIn(source)) ??
      cached(this.opened, source, async () => {
        const binary = await this.binary(source);
        return binary && withRules(binary, source, this.workdir);
      })
    );
  };

  /** A state can be read without its schemas, so a user's provider that does not load must not keep anyone from it. */
  readonly forReading: ProviderSupply = (source, onlyBinary) => {
    const supplied = this.supply(source, onlyBinary);
    return isUserProvider(source) ? supplied.catch(() => undefined) : supplied;
  };

  /** Nothing where the binary takes every type: by a version pin, or by TSIAC_OFFICIAL, such as `aws,random` or `all`. */
  async builtIn(source: string): Promise<Provider | undefined> {
    const { configuration, workdir } = this;
    const names = (workdir.env.TSIAC_OFFICIAL ?? '').split(/\s*,\s*/);
    if (source !== BUILTIN_SOURCE && (names.includes('all') || names.includes(source.split('/').at(-1)!)))
      return undefined;
    if (configuration && source === 'registry.terraform.io/hashicorp/aws') {
      const { pinsAnotherVersion } = await import('../engine/graph/aws-version');
      if (cached(this.pinsOtherAws, configuration, () => pinsAnotherVersion(configuration, source))) return undefined;
    }
    return nativeProvider(source, workdir);
  }

  /** A large binary takes as long to start as a configuration to load, so one that a whole plan needs starts first. */
  async startAhead(options: PlanOptions): Promise<void> {
    this.hasStartedAhead = options.refresh === true && !isPartial(options) && !this.sharedPools;
    for (const [source, count] of this.hasStartedAhead ? expectedBinaries(this.workdir) : []) {
      // A fault is met again where the binary is needed.
      (await this.binary(source).catch(() => undefined))?.pool.startAhead(count);
    }
  }

  /** Once the configuration has proved sound, so that binaries sign in while the state is locked and read. */
  configureAhead(): void {
    for (const binary of this.binaries.values())
      void binary.then(
        (found) => found?.pool.configureAhead(),
        () => undefined,
      );
  }

  /** After a plan, so that the next one starts ahead what this one has used, and nothing else. */
  async noteUse(): Promise<void> {
    if (!this.hasStartedAhead) return;
    const counts = Array.from(
      this.binaries,
      async ([source, binary]) => [source, (await binary.catch(() => undefined))?.pool.used ?? 0] as const,
    );
    expectBinaries(this.workdir, await Promise.all(counts));
  }

  /** Once it is opened, its schemas are in the cache. */
  binary(source: string): Promise<PluginProvider | undefined> {
    return cached(this.binaries, source, () => this.openBinary(source));
  }

  private async openBinary(source: string): Promise<PluginProvider | undefined> {
    const { workdir, stops } = this;
    const { findPlugin, refuseOverride } = await import('../install/plugins/installed');
    const found = await findPlugin(workdir, source);
    if (!found) return undefined;
    refuseOverride(workdir, source);
    if (!found.isIntact) {
      const detail = `The package of ${found.binary} matches none of the checksums for ${source} ${found.version} in .terraform.lock.hcl, so it was not run. Run tsiac init to install it again.`;
      fail('A provider does not match the lock file', detail);
    }
    const { pluginProvider } = await import('../providers/plugin');
    return pluginProvider({
      ...found,
      source,
      workdir,
      languageVersion: LANGUAGE_VERSION,
      sharedPools: this.sharedPools,
      onStop: (stop) => stops.push(stop),
    });
  }

  private openWritten(source: string): Promise<Provider | undefined> | undefined {
    const { configuration, workdir } = this;
    const naming = this.opened.has(source) ? undefined : configuration && namingOf(configuration, source);
    if (naming) {
      this.beforeUsersCode();
      this.opened.set(
        source,
        import('./user-provider').then(({ loadUserProvider }) => loadUserProvider(workdir, naming, configuration!)),
      );
    }
    return this.opened.get(source);
  }

  /** By source, the version of each binary that has been opened, and a digest of each user's provider. */
  async pins(): Promise<SavedPlan['providers']> {
    return Object.fromEntries(
      await Promise.all(Array.from(this.opened, async ([source, provider]) => [source, pinOf(await provider)])),
    );
  }

  async checkPins(pins: SavedPlan['providers']): Promise<void> {
    for (const [source, pin] of Object.entries(pins)) {
      if (pin === pinOf(await this.supply(source, !isUserProvider(source)))) continue;
      const was = isUserProvider(source) ? 'other code' : `version ${pin}`;
      fail('A provider has changed', `The saved plan was made with ${was} of ${source}. Put that back, or plan again.`);
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.stops.splice(0).map((stop) => stop()));
  }
}
