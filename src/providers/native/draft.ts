import { sameValue } from '../../language/values/equal';
import { childAt, type Path } from '../../language/values/path';
import { isWhollyKnown, objectValue, unknownValue, type Value } from '../../language/values/value';
import type { PlanRequest } from '../provider';
import type { Schema } from '../schema';
import type { Fields, Found, Planned, Stored } from './fields';
import { fromPlain, toPlainObject } from './plain';

type Name<F extends Fields> = keyof F & string;

/** A plan that the schema's rules have drafted, for a resource type to adjust. It edits `entries` and `forcing`. */
export class Draft<F extends Fields> {
  constructor(
    private readonly schema: Schema,
    private readonly request: PlanRequest,
    private readonly entries: Map<string, Value>,
    private readonly forcing: Path[],
  ) {}

  /** Absent for a create. */
  get prior(): Stored<F> | undefined {
    return this.request.prior && (toPlainObject(this.request.prior.value, this.schema) as Stored<F>);
  }

  /** As it stands now. An unknown is `undefined`, even where the type says otherwise. */
  get planned(): Planned<F> {
    return toPlainObject(objectValue(this.entries), this.schema) as Planned<F>;
  }

  /** What the user wrote, with write-only values and without defaults. */
  get config(): Partial<Planned<F>> {
    return toPlainObject(this.request.config, this.schema) as Planned<F>;
  }

  /** A configured value, with its marks and unknowns. */
  configValue(name: Name<F>): Value {
    return childAt(this.request.config, name)!;
  }

  /** Wholly known, both as configured and as planned. */
  isKnown(name: Name<F>): boolean {
    return isWhollyKnown(this.entries.get(name)!) && isWhollyKnown(this.configValue(name));
  }

  changed(...names: Name<F>[]): boolean {
    const { prior, renewed } = this.request;
    return names.some(
      (name) => !prior || renewed.includes(name) || !sameValue(this.entries.get(name)!, childAt(prior.value, name)!),
    );
  }

  set(values: Found<F>): void {
    for (const [name, plain] of Object.entries(values)) {
      this.entries.set(name, fromPlain(plain, this.schema.attributes.get(name)!, this.entries.get(name)));
    }
  }

  /** For a value that has marks or unknown parts. */
  setValue(name: Name<F>, value: Value): void {
    this.entries.set(name, value);
  }

  setUnknown(...names: Name<F>[]): void {
    for (const name of names) this.entries.set(name, unknownValue(this.schema.attributes.get(name)!.type));
  }

  replaceBecause(name: Name<F>): void {
    if (this.request.prior) this.forcing.push([name]);
  }
}
