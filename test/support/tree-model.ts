// Random configurations of objects that hold children. Between steps, blocks are renamed, replaced and swap names.
import fc from 'fast-check';

const rarely = fc.integer({ min: 0, max: 3 }).map((draw) => draw === 0);
const block = fc.record({ isRenamed: rarely, isEarly: rarely, isReplaced: rarely, isAbsent: rarely });
const step = fc.record({
  names: fc.oneof(fc.constant(['a', 'b']), fc.shuffledSubarray(['a', 'b', 'c'], { minLength: 2, maxLength: 2 })),
  blocks: fc.array(block, { minLength: 6, maxLength: 6 }),
});

export const TREE_STEPS = fc.array(step, { minLength: 4, maxLength: 6 });

/** Two homes, each with a child and a grandchild. */
export function treeConfiguration({ names: homes, blocks }: any) {
  const made = { text: '', names: [] as string[], replaced: [] as string[] };
  for (const [at, home] of homes.entries()) {
    let [written, name] = [home, home];
    for (const [depth, { isRenamed, isEarly, isReplaced, isAbsent }] of blocks.slice(at * 3, at * 3 + 3).entries()) {
      if (isAbsent && depth > 0) break;
      const label = `${isRenamed ? 'other' : 'usual'}_${at}_${depth}`;
      made.text += `resource "demo_thing" "${label}" {\n name = "${written}"\n lifecycle { create_before_destroy = ${isEarly} }\n}\n`;
      made.names.push(name);
      if (isReplaced) made.replaced.push(label);
      [written, name] = [`\${demo_thing.${label}.name}/x`, `${name}/x`];
    }
  }
  return { ...made, names: made.names.sort() };
}
