// Random configurations with modules, in which each literal, variable and file is a slot that one edit can change.

/** `draw(n)` gives a number below n. A slot stands in the texts as `@3@`. */
export function editModel(draw: (below: number) => number, fileAt: (slot: number) => string) {
  const slots: { kind: 'line' | 'file' | 'variable'; name?: string; values: [string, string] }[] = [];
  const pick = <T>(list: T[]) => list[draw(list.length)];
  function slot(kind: 'line' | 'file' | 'variable', name?: string, values?: [string, string]) {
    slots.push({ kind, name, values: values ?? [`"v${slots.length}"`, `"w${slots.length}"`] });
    return `@${slots.length - 1}@`;
  }
  const file = () => `file("${fileAt(Number(slot('file').slice(1, -1)))}")`;

  function expression(known: string[], depth = 2): string {
    const inner = () => expression(known, depth - 1);
    const forms = [() => pick(known), () => pick(known), () => slot('line'), file];
    const nested = [
      () => `join("-", [\n${inner()},\n${inner()},\n])`,
      () => `jsonencode({\n a = ${inner()}\n b = ${inner()}\n})`,
      () => `lookup({\n a = ${inner()}\n b = ${inner()}\n}, "${pick(['a', 'b'])}", "")`,
      () => `element([\n${inner()},\n${inner()},\n], ${draw(4)})`,
      () => `merge({\n a = ${inner()}\n}, {\n b = ${inner()}\n}).${pick(['a', 'b'])}`,
      () => `join("", [for each in [\n${inner()},\n] : upper(each)])`,
      () => `(var.flag ? ${pick(known)} : ${pick(known)})`,
    ];
    return pick(depth > 0 ? [...forms, ...nested] : forms)();
  }

  const texts: Record<string, string> = {};
  function module(folder: string, known: string[], depth: number) {
    let text = '';
    for (let at = 0; at < 5; at++) {
      const [name, form] = [`n${at}`, draw(depth > 0 ? 6 : 5)];
      const [repetition, key, element] = pick([
        ['', '', '""'],
        ['count = var.size', '[0]', 'count.index'],
        [`for_each = {\n a = ${slot('line')}\n b = ${slot('line')}\n}`, '["a"]', 'each.value'],
      ]);
      if (form === 0) {
        text += `locals {\n ${name} = ${expression(known)}\n}\n`;
        known.push(`local.${name}`);
      } else if (form === 1) {
        text += `locals {\n ${name} = {\n a = ${expression(known)}\n b = ${expression(known)}\n}\n}\n`;
        known.push(`local.${name}.a`, `local.${name}["b"]`);
      } else if (form < 5) {
        const lists = ['soft', 'hard'].map((list) => `${list} = [\n${expression(known)},\n${element},\n]`);
        text += `resource "fake_thing" "${name}" {\n ${repetition}\n label = ${expression(known)}\n${lists.join('\n')}\n}\n`;
        known.push(...['id', 'label', 'revision'].map((attribute) => `fake_thing.${name}${key}.${attribute}`));
      } else {
        const child = `${folder}/${name}`.replace('./', '');
        const inputs = `given = ${expression(known)}\n own = ${element}\n flag = var.flag\n size = var.size`;
        text += `module "${name}" {\n source = "./${name}"\n ${repetition}\n ${inputs}\n}\n`;
        const declared = ['given', 'own', 'flag', 'size'].map((each) => `variable "${each}" {}\n`).join('');
        const inner = ['var.given', 'tostring(var.own)', 'var.usual'];
        module(child, inner, depth - 1);
        texts[child] += `${declared}variable "usual" { default = ${slot('line')} }\n`;
        texts[child] += `output "out" {\n value = ${expression(inner)}\n}\n`;
        known.push(`module.${name}${key}.out`);
      }
    }
    texts[folder] = text;
  }
  module('.', ['var.one', 'var.two', 'var.map.a', 'var.map["b"]'], 2);
  const variable = (name: string, values?: [string, string]) => slot('variable', `var.${name}`, values);
  const defaults = {
    one: variable('one'),
    two: variable('two'),
    map: `{ a = ${variable('map.a')}, b = ${variable('map.b')} }`,
    flag: variable('flag', ['true', 'false']),
    size: variable('size', ['2', pick(['1', '3'])]),
  };
  for (const [name, value] of Object.entries(defaults)) texts['.'] += `variable "${name}" { default = ${value} }\n`;

  /** With one slot edited, all is also laid out anew. */
  const render = (edited?: number) =>
    Object.fromEntries(
      Object.entries(texts).map(([folder, text]) => [
        folder,
        (edited === undefined ? text : `# A comment.\n${text.replaceAll(' = ', '   =  ')}`).replace(
          /@(\d+)@/g,
          (_, at) => slots[at].values[Number(Number(at) === edited)],
        ),
      ]),
    );

  /** How the root cause must begin. Nothing for a slot that did not end up in any text. */
  function causeOf(at: number) {
    const { kind, name } = slots[at];
    if (kind !== 'line') return `${name ?? fileAt(at)} `;
    const [folder, text] = Object.entries(texts).find(([, each]) => each.includes(`@${at}@`)) ?? [];
    return text && `${folder}/main.tf:${text.split(`@${at}@`)[0].split('\n').length + 1} `.replace('./', '');
  }
  return { slots, render, causeOf };
}
