import { provider } from '../native/provider';

export const external = provider({
  listsAllTypes: true,
  dataSources: { external: async () => (await import('./program')).program },
});
