// Keeps what jiti makes of a user's TypeScript. Its own cache would run a damaged file, and fail on a full disk.
import type { JitiOptions } from 'jiti';
import { readCached, writeCached } from '../cache-file';
import { sha256 } from '../digest';
import type { Workdir } from '../workdir';

type Transform = NonNullable<JitiOptions['transform']>;

const digest = (value: unknown): string => sha256(JSON.stringify(value), 'hex');

export const cachedTransform =
  (workdir: Workdir): Transform =>
  (options) => {
    const { createJiti } = require('jiti') as typeof import('jiti');
    const { version } = require('jiti/package.json') as { version: string };
    // One file for each source, which starts with a digest of all that its code depends on.
    const [path, stamp] = [
      workdir.cache('transpiled', digest([options.filename, options.async])),
      digest([version, options]),
    ];
    const kept = path && readCached(path)?.toString();
    if (kept?.startsWith(stamp)) return { code: kept.slice(stamp.length) };
    const result = createJiti(options.filename!, { fsCache: false }).options.transform!(options);
    if (path && !result.error) writeCached(path, stamp + result.code);
    return result;
  };
