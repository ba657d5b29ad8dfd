// What a saved plan pins of a provider that a user wrote.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const IMPORT = /\b(?:from|import|require)\s*\(?\s*(["'`])([^"'`\n]+)\1/g;

/** Gives the URL of what a file imports, if it exists. */
type Resolve = (specifier: string, importer: string) => string | undefined;

function manifestAbove(path: string): string | undefined {
  const folder = dirname(path);
  const manifest = join(folder, 'package.json');
  return existsSync(manifest) ? manifest : folder === path ? undefined : manifestAbove(folder);
}

/** Covers the files that the entry imports, at any depth and on demand too. Another package counts by its manifest. */
export function digestOfCode(entry: string, resolve: Resolve): string {
  const hash = createHash('sha256');
  const files = new Set([fileURLToPath(entry)]);
  for (const file of files) {
    const text = readFileSync(file, 'utf8').replaceAll('\r\n', '\n');
    hash.update(JSON.stringify(text));
    for (const [, , specifier] of text.matchAll(IMPORT)) {
      const url = specifier === 'tsiac/provider' || isBuiltin(specifier!) ? undefined : resolve(specifier!, file);
      if (!url?.startsWith('file:')) continue;
      const path = fileURLToPath(url);
      files.add((specifier![0] !== '.' && path.includes('node_modules') && manifestAbove(path)) || path);
    }
  }
  return hash.digest('hex');
}
