// Graph algorithms as loops: a chain of ten thousand resources would overflow the stack of a recursive one.

/**
 * Runs each node once all that it needs has succeeded, at most `limit` at a time. What needs a failed node, or a
 * cycle, never runs. A need that is not among the nodes counts as met. `run` must not throw.
 */
export function schedule<T>(
  nodes: Iterable<T>,
  needs: (node: T) => Iterable<T>,
  run: (node: T) => boolean | Promise<boolean>,
  limit = Infinity,
): Promise<void> {
  interface Entry {
    readonly node: T;
    readonly dependents: Entry[];
    unmet: number;
  }
  const entries = new Map<T, Entry>();
  for (const node of nodes) entries.set(node, { node, dependents: [], unmet: 0 });
  for (const entry of entries.values()) {
    for (const need of needs(entry.node)) if (entries.get(need)?.dependents.push(entry)) entry.unmet++;
  }
  const ready = [...entries.values()].filter(({ unmet }) => unmet === 0);
  let [next, running] = [0, 0];
  const release = (entry: Entry): void => {
    for (const dependent of entry.dependents) if (--dependent.unmet === 0) ready.push(dependent);
  };
  return new Promise((resolve, reject) => {
    function advance(): void {
      while (next < ready.length && running < limit) {
        const entry = ready[next++]!;
        const outcome = run(entry.node);
        if (outcome === true) release(entry);
        else if (outcome !== false) {
          running++;
          const settle = (succeeded: boolean): void => {
            running--;
            if (succeeded) release(entry);
            advance();
          };
          outcome.then(settle).catch(reject);
        }
      }
      if (running === 0) resolve();
    }
    advance();
  });
}

/** The given nodes and all that can be reached from them. */
export function reachable<T>(from: Iterable<T>, next: (node: T) => Iterable<T>): Set<T> {
  const found = new Set(from);
  for (const node of found) for (const each of next(node)) found.add(each);
  return found;
}

/** Tarjan's strongly connected components, each after all that it needs. */
export function components<T>(nodes: Iterable<T>, needs: (node: T) => Iterable<T>): T[][] {
  const found: T[][] = [];
  // A node's place on the stack of open nodes, or Infinity once its component is complete.
  const places = new Map<T, number>();
  const open: T[] = [];
  const path: { node: T; rest: Iterator<T>; lowest: number }[] = [];
  const enter = (node: T): void => {
    places.set(node, open.length);
    path.push({ node, rest: needs(node)[Symbol.iterator](), lowest: open.push(node) - 1 });
  };
  for (const root of nodes) {
    if (!places.has(root)) enter(root);
    for (let frame = path.at(-1); frame; frame = path.at(-1)) {
      const step = frame.rest.next();
      if (!step.done) {
        if (places.has(step.value)) frame.lowest = Math.min(frame.lowest, places.get(step.value)!);
        else enter(step.value);
        continue;
      }
      path.pop();
      if (frame.lowest < places.get(frame.node)!) path.at(-1)!.lowest = Math.min(path.at(-1)!.lowest, frame.lowest);
      else {
        found.push(open.splice(frame.lowest));
        for (const member of found.at(-1)!) places.set(member, Infinity);
      }
    }
  }
  return found;
}

/** Works through the items a few at a time, so that a long list does not hold a promise for each. */
export async function mapConcurrently<T, R>(
  items: readonly T[],
  work: (item: T) => Promise<R>,
  width = 256,
): Promise<R[]> {
  const results: R[] = [];
  let next = 0;
  const worker = async (): Promise<void> => {
    for (let at = next++; at < items.length; at = next++) results[at] = await work(items[at]!);
  };
  await Promise.all(Array.from({ length: Math.min(items.length, width) }, worker));
  return results;
}
