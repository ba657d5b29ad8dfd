// The variable and output blocks.
import { evaluate } from '../language/evaluate/evaluate';
import { fitting } from '../language/evaluate/faults';
import { constantScope } from '../language/evaluate/scope';
import { conform, readTypeConstraint } from '../language/evaluate/type-constraint';
import { error, fail, type Diagnostic } from '../language/syntax/diagnostics';
import { asLiteral } from '../language/syntax/static';
import type { Block } from '../language/syntax/tree';
import { DECLARED, NULL, mark } from '../language/values/value';
import { BlockReader } from './block-reader';
import type { Output, Variable } from './model';

const RESERVED = ['source', 'version', 'providers', 'count', 'for_each', 'lifecycle', 'depends_on', 'locals'];
const COMMON = ['type', 'description', 'deprecated', 'sensitive', 'ephemeral'];

export function readVariable(block: Block, diagnostics: Diagnostic[]): Variable {
  const shape = { arguments: [...COMMON, 'default', 'nullable', 'const'], blocks: { validation: 0 } };
  const reader = new BlockReader(block, shape, diagnostics);
  const name = block.labels[0]!;
  if (RESERVED.includes(name)) {
    diagnostics.push(
      error('Reserved name', `"${name}" has a meaning in a module block. Choose another.`, block.header),
    );
  }
  const [sensitive, ephemeral] = [reader.flag('sensitive') ?? false, reader.flag('ephemeral') ?? false];
  // Terraform asks for `const` on a variable that a module's source uses. Here any variable may be used so.
  reader.flag('const');
  const nullable = reader.flag('nullable') ?? true;
  const constraint = reader.read('type', readTypeConstraint);
  const defaultValue = reader.read('default', (expression) => {
    const { range } = expression;
    if (sensitive || ephemeral) range.file.secrets.push(range);
    const value = mark(evaluate(asLiteral(expression), constantScope), sensitive ? DECLARED : 0);
    if (value.kind === 'null' && !nullable)
      fail('Invalid default', 'It cannot be null while nullable is false.', range);
    return constraint ? fitting(`the default of var.${name}`, range, () => conform(value, constraint)) : value;
  });
  return {
    name,
    range: block.header,
    description: reader.text('description'),
    deprecated: reader.text('deprecated'),
    constraint,
    // A default that is at fault has its own error, and must not bring a second one about a missing value.
    default: defaultValue ?? (reader.attribute('default') && NULL),
    sensitive,
    ephemeral,
    nullable,
    validations: reader.conditions('validation'),
  };
}

export function readOutput(block: Block, diagnostics: Diagnostic[]): Output {
  const shape = { arguments: [...COMMON, 'value', 'depends_on'], blocks: { precondition: 0 } };
  const reader = new BlockReader(block, shape, diagnostics);
  return {
    name: block.labels[0]!,
    range: block.header,
    description: reader.text('description'),
    deprecated: reader.text('deprecated'),
    value: reader.required('value'),
    constraint: reader.read('type', readTypeConstraint),
    sensitive: reader.flag('sensitive') ?? false,
    ephemeral: reader.flag('ephemeral') ?? false,
    dependsOn: reader.references('depends_on'),
    preconditions: reader.conditions('precondition'),
  };
}
