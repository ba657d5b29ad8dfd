import { error, type Diagnostic } from '../language/syntax/diagnostics';
import { argumentIn } from '../language/syntax/static';
import type { Attribute, Block, Body } from '../language/syntax/tree';

export const isOverrideFile = (name: string): boolean => /(^|[/_])override\.(tf|tofu)(\.json)?$/.test(name);

/** A dynamic block overrides, and is overridden, as the type of block that it makes. */
const typeMade = ({ type, labels }: Block): string => (type === 'dynamic' ? (labels[0] ?? type) : type);

/** As in Terraform, an empty list leaves the base's `ignore_changes` in force. */
const ignoresNothing = ({ name, expression }: Attribute): boolean =>
  name === 'ignore_changes' && expression.kind === 'tuple' && expression.items.length === 0;

/** Arguments replace by name and nested blocks by type, except that `lifecycle` is merged in turn. */
function overridden(base: Body, override: Body): Body {
  return {
    range: base.range,
    content(labelCount) {
      const [under, over] = [base.content(labelCount), override.content(labelCount)];
      const attributes = over.attributes.filter((each) => !ignoresNothing(each));
      const replaced = new Set([...attributes.map(({ name }) => name), ...over.blocks.map(typeMade)]);
      const lifecycle = under.blocks.find(({ type }) => type === 'lifecycle');
      const merged = (block: Block): Block =>
        block.type === 'lifecycle' && lifecycle ? { ...block, body: overridden(lifecycle.body, block.body) } : block;
      return {
        attributes: [...under.attributes.filter(({ name }) => !replaced.has(name)), ...attributes],
        blocks: [...under.blocks.filter((block) => !replaced.has(typeMade(block))), ...over.blocks.map(merged)],
      };
    },
  };
}

function identityOf(block: Block): string {
  const alias = block.type === 'provider' ? argumentIn(block.body.content(), 'alias') : undefined;
  return JSON.stringify([block.type, block.labels, alias && 'value' in alias ? alias.value : null]);
}

/** Lays each labelled block of the override files over the block of the same name. */
export function applyOverrides(
  blocks: readonly Block[],
  overrides: readonly Block[],
  diagnostics: Diagnostic[],
): Block[] {
  const result = [...blocks];
  const places = new Map(overrides.length > 0 ? blocks.map((block, index) => [identityOf(block), index]) : []);
  for (const override of overrides) {
    const { type, labels, header } = override;
    const index = labels.length > 0 && type !== 'check' ? places.get(identityOf(override)) : undefined;
    if (index !== undefined)
      result[index] = { ...result[index]!, body: overridden(result[index]!.body, override.body) };
    else if (type === 'provider') result.push(override);
    else
      diagnostics.push(
        error('Nothing to override', `No other file has a ${type} block that this one can override.`, header),
      );
  }
  return result;
}
