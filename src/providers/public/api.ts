// What `tsiac/provider` exports. Users see it through declarations.d.ts, and conformance.ts holds the two together.
export { block, blocks, bool, integer, list, map, number, object, set, string } from '../native/fields';
export { ProviderError } from '../provider';
export { dataSource, provider, resource } from './makers';
