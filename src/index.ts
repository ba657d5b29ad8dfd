// The library. Users see it through api/types.d.ts.
import { openProject as open } from './api/project';
import type * as Declared from './api/types';

export { Secret, UNKNOWN } from './api/data';
export { TsiacError } from './api/results';

// eslint-disable-next-line no-restricted-properties -- An entry reads the environment once, as cli/main.ts does.
export const openProject: typeof Declared.openProject = (options) => open(options, process.env);
