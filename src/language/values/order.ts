/** Orders text by its UTF-8 bytes, as Terraform does. JavaScript's own order differs past U+D7FF. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  const shared = Math.min(a.length, b.length);
  for (let index = 0; index < shared; index++) {
    if (a.charCodeAt(index) !== b.charCodeAt(index)) return a.codePointAt(index)! - b.codePointAt(index)!;
  }
  return a.length - b.length;
}

/** A later entry replaces an earlier one with the same key. A Map that is in order already is used as it is. */
export function sortedByKey<T>(entries: Iterable<readonly [string, T]>): ReadonlyMap<string, T> {
  const map: ReadonlyMap<string, T> = entries instanceof Map ? entries : new Map(entries);
  let previous = '';
  let isSorted = true;
  map.forEach((_, key) => {
    isSorted &&= compareText(previous, key) <= 0;
    previous = key;
  });
  if (isSorted) return map;
  const sorted = new Map<string, T>();
  for (const key of [...map.keys()].sort(compareText)) sorted.set(key, map.get(key)!);
  return sorted;
}
