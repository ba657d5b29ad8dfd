import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { Graph, alg } from '@dagrejs/graphlib';
import { preProcessFile } from 'typescript';
import { REPOSITORY } from './support/project';

/** Expressions hold expressions, so the evaluator's files call each other. */
const MAY_CIRCLE = ['language/evaluate/'];

const inSource = (file: string) => join(REPOSITORY, 'src', file);

test('no files import each other in a circle, not even for types or on demand', () => {
  const graph = new Graph();
  const files = readdirSync(inSource('.'), { recursive: true, encoding: 'utf8' });
  for (const file of files.filter((name) => /(?<!\.test)\.ts$/.test(name)).map((name) => name.replaceAll(sep, '/'))) {
    for (const { fileName } of preProcessFile(readFileSync(inSource(file), 'utf8')).importedFiles) {
      const stem = posix.join(posix.dirname(file), fileName);
      const target = [`${stem}.ts`, `${stem}/index.ts`].find((each) => existsSync(inSource(each)));
      if (fileName[0] === '.' && target) graph.setEdge(file, target);
    }
  }
  const circles = alg.findCycles(graph);
  const isAllowed = (circle: string[]) => MAY_CIRCLE.some((folder) => circle.every((file) => file.startsWith(folder)));
  expect(circles.flat()).toContain('language/evaluate/evaluate.ts');
  expect(circles.filter((circle) => !isAllowed(circle))).toEqual([]);
});
