// Finds what a run's mocks and overrides say about an object or a module.
import type { Graph } from '../engine/graph/declarations';
import type { ModuleInstance } from '../engine/walk/instances';
import { evaluate } from '../language/evaluate/evaluate';

import { type Diagnostic, fail, placeOf, warning } from '../language/syntax/diagnostics';
import { didYouMean } from '../language/syntax/suggest';
import { valueAt } from '../language/values/path';
import { DECLARED, isMapping, isWhollyKnown, mark, NULL, type Value } from '../language/values/value';
import { cached } from '../maps';
import type { Script } from '../providers/mock';
import type { Given } from '../providers/mock/results';
import { type Address, contains, formatTarget, parseAddress, type Target, withoutKeys } from '../state/address';
import type { Run } from './file';
import type { Mock, Override, Overrides, Values } from './mock-blocks';
import type { Setting } from './setting';

const keyCount = ({ target: { module, resource } }: Override): number =>
  [...module, resource].filter((step) => step?.key !== undefined).length;

export class Stage {
  /** The run that it speaks for. */
  run: Run;
  private readonly evaluated = new Map<Values, Given>();

  constructor(private readonly setting: Setting) {
    this.run = setting.run;
  }

  private get levels(): Overrides[] {
    return [this.run.overrides, this.setting.file.overrides];
  }

  /** For the real providers, or with `mock` for that one. */
  script(mock?: Mock): Script {
    return {
      // A data source keeps its made-up values from run to run, and a new object gets new ones.
      seed: (mode) =>
        [this.setting.file.source.name, this.run.stateKey, mode === 'managed' ? this.run.name : ''].join(' '),
      override: (text) => {
        const levels = mock ? [...this.levels, mock.overrides] : this.levels;
        const address = text && levels.some(({ size }) => size > 0) ? parseAddress(text) : undefined;
        return address && this.find(levels, (target) => Boolean(target.resource) && contains(target, address));
      },
      defaults: (mode, type) => this.given(mock?.defaults.get(`${mode} ${type}`) ?? mock?.otherwise),
    };
  }

  /** An output that the override leaves out is null. */
  readonly outputsFor = ({ path, node }: ModuleInstance): Map<string, Value> | undefined => {
    const isIt = (target: Target): boolean =>
      !target.resource && target.module.length === path.length && contains(target, { module: path } as Address);
    const given = this.find(this.levels, isIt);
    const valueOf = (name: string): Value => (given!.values && valueAt(given!.values, [name])) ?? NULL;
    const outputs = [...node.module.outputs.values()];
    return (
      given && new Map(outputs.map(({ name, sensitive }) => [name, mark(valueOf(name), sensitive ? DECLARED : 0)]))
    );
  };

  /** The narrowest target wins, and among equal ones the first level. */
  private find(levels: readonly Overrides[], fits: (target: Target) => boolean): Given | undefined {
    const found = levels.flatMap((level) => [...level.values()].filter(({ target }) => fits(target)));
    return this.given(found.sort((a, b) => keyCount(b) - keyCount(a))[0]);
  }

  private given(block: Values | undefined): Given | undefined {
    return (
      block &&
      cached(this.evaluated, block, ({ values: expression, isEarly, range }) => {
        const {
          main,
          values: { scope },
        } = this.setting;
        const values = expression && main.context.secrets.notice(evaluate(expression, scope));
        if (values && values.kind !== 'null' && !(isMapping(values) && isWhollyKnown(values)))
          fail('Invalid mock value', 'Write an object whose values are known: { name = ... }', expression.range);
        return { values, isEarly, place: placeOf(range) };
      })
    );
  }
}

/** An override that hits nothing would let the real thing be made without a word. */
export function strayOverrides(overrides: Overrides, graphs: readonly Graph[]): Diagnostic[] {
  return [...overrides.values()].flatMap(({ target, range }) => {
    const id = formatTarget(withoutKeys(target));
    if (graphs.some(({ declarations }) => declarations.has(id))) return [];
    const advice = didYouMean(
      id,
      graphs.flatMap(({ declarations }) => [...declarations.keys()]),
    );
    return warning('Override matches nothing', `${id} is not declared, so this block has no effect.${advice}`, range);
  });
}
