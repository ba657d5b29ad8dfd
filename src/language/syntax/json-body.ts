import { addToOutline, duplicateArgument } from './body';
import { DiagnosticError, fail, type Range, type SourceFile } from './diagnostics';
import { readJson } from './json-expression';
import type { Attribute, Block, Body, Content, Expression, ExpressionOf, LabelCount } from './tree';

/** Throws a DiagnosticError. Which keys are labels shows only in `content`, so that is what fills the outline. */
export function readJsonFile(file: SourceFile): Body {
  const root = readJson(file);
  const properties = propertiesOf(root, 'The file must hold a JSON object.');
  return {
    range: root.range,
    content(labelCount) {
      const content = contentOf(properties, labelCount);
      if (file.outline.length === 0) for (const block of content.blocks) addToOutline(block, block.header.start);
      return content;
    },
  };
}

/** An array of objects stands for one object in which keys may repeat. The key "//" is a comment. */
function propertiesOf(expression: Expression, fault: string): Attribute[] {
  const objects = expression.kind === 'tuple' ? expression.items : [expression];
  return objects
    .flatMap((object) => (object.kind === 'object' ? object.items : fail('JSON object required', fault, object.range)))
    .map(({ key, value }) => ({
      name: (key as ExpressionOf<'jsonString'>).value,
      nameRange: key.range,
      expression: value,
    }))
    .filter(({ name }) => name !== '//');
}

function contentOf(properties: readonly Attribute[], labelCount?: LabelCount): Content {
  const attributes = new Map<string, Attribute>();
  const blocks: Block[][] = [];
  for (const property of properties) {
    const { name, nameRange, expression } = property;
    const count = labelCount?.(name);
    const first = attributes.get(name);
    if (first) throw new DiagnosticError([duplicateArgument(first, nameRange)]);
    if (count === undefined) attributes.set(name, property);
    else blocks.push(blocksOf(name, [], count, nameRange, expression));
  }
  return { attributes: [...attributes.values()], blocks: blocks.flat() };
}

function blocksOf(type: string, labels: string[], count: number, header: Range, value: Expression): Block[] {
  if (value.kind === 'null') return [];
  if (labels.length < count) {
    const fault = `A "${type}" block needs an object here, whose keys are its labels.`;
    return propertiesOf(value, fault).flatMap(({ name, nameRange, expression }) =>
      blocksOf(type, [...labels, name], count, nameRange, expression),
    );
  }
  return (value.kind === 'tuple' ? value.items : [value]).map((object) => {
    const properties = propertiesOf(object, `A "${type}" block needs an object here, which holds its arguments.`);
    const body: Body = { range: object.range, content: (labelCount) => contentOf(properties, labelCount) };
    return { type, labels, header, body };
  });
}
