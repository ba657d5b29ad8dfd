// Whether two blocks surely want different things. When in doubt they do not, since a difference refuses the plan.
import { ifPossible } from '../../if-possible';
import { formatNumber } from '../../language/values/number';
import { isMapping, isSequence, type Value } from '../../language/values/value';
import type { Attribute } from '../../providers/schema';
import { CLOSE, DOT, OPEN } from './rehearsal';

/** `undefined` is what nothing is known of. */
type Wish = string | null | undefined | Wish[] | { [key: string]: Wish };

function fromJson(json: unknown): Wish {
  if (Array.isArray(json)) return json.map(fromJson);
  if (json === null || typeof json !== 'object') return json === null ? null : String(json);
  return Object.fromEntries(Object.entries(json).map(([key, part]) => [key, fromJson(part)]));
}

/** A document is compared by its structure. */
function fromText(text: string): Wish {
  return (/^\s*[{[]/.test(text) && ifPossible(() => fromJson(JSON.parse(text)))) || text.trim();
}

export function wishIn(value: Value, attribute: Attribute | undefined): Wish {
  const inner = attribute?.nested?.schema.attributes;
  if (value.kind === 'unknown' || value.kind === 'null') return value.kind === 'null' ? null : undefined;
  if (isSequence(value)) return value.items.map((item) => wishIn(item, attribute));
  if (isMapping(value))
    return Object.fromEntries(Array.from(value.entries, ([key, part]) => [key, wishIn(part, inner?.get(key))]));
  if (value.kind !== 'string') return value.kind === 'number' ? formatNumber(value.value) : String(value.value);
  return fromText(attribute?.equivalence?.canonical?.(value.value, {}) ?? value.value);
}

const ONE_OBJECT = new RegExp(`^${OPEN}(?!(?:.*\\.)?data\\.)([^${CLOSE}]+)${DOT}(arn|id)${CLOSE}([^${OPEN}]*)$`);

function textsDiffer(a: string, b: string): boolean {
  if (!a.includes(OPEN) && !b.includes(OPEN)) return a !== b;
  // Two objects have two IDs, and one object's ID has one text.
  const [x, y] = [ONE_OBJECT.exec(a), ONE_OBJECT.exec(b)];
  if (x && y && x[2] === y[2] && (x[1] === y[1] || x[2] === 'arn')) return a !== b;
  const [startA, startB] = [a, b].map((text) => text.split(OPEN)[0]!) as [string, string];
  const [endA, endB] = [a, b].map((text) => text.split(CLOSE).at(-1)!) as [string, string];
  return !(startA.startsWith(startB) || startB.startsWith(startA)) || !(endA.endsWith(endB) || endB.endsWith(endA));
}

function isBlank(wish: Wish): boolean {
  if (typeof wish === 'string') return ['', 'false', '0'].includes(wish);
  return !wish || Object.values(wish).every(isBlank);
}

/** Without `hasDefaults`, a null may stand for any plain value. Order counts nowhere. */
export function differ(a: Wish, b: Wish, hasDefaults: boolean): boolean {
  if (a === undefined || b === undefined) return false;
  if (a === null || b === null) return !isBlank(a ?? b) && (hasDefaults || typeof (a ?? b) !== 'string');
  if (Array.isArray(a) || Array.isArray(b)) {
    const [x, y] = [[a].flat(), [b].flat()] as [Wish[], Wish[]];
    const lacks = (wanted: Wish[], given: Wish[]): boolean =>
      wanted.some((one) => one !== undefined && given.every((other) => differ(one, other, hasDefaults)));
    return lacks(x, y) || lacks(y, x);
  }
  if (typeof a === 'string' && typeof b === 'string') return textsDiffer(a, b);
  if (typeof a === 'string' || typeof b === 'string') return ![a, b].some((each) => String(each).includes(OPEN));
  const keys = Object.keys({ ...a, ...b });
  const at = (wish: typeof a, key: string): Wish => (Object.hasOwn(wish, key) ? wish[key] : null);
  return !keys.some((key) => key.includes(OPEN)) && keys.some((key) => differ(at(a, key), at(b, key), hasDefaults));
}
