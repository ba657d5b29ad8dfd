import { writeFileSync } from 'node:fs';
import { onDisk } from '../../language/syntax/source';
import { plain } from '../../render/look';
import { junitXml } from '../../testing/report/junit';
import { textReporter } from '../../testing/report/text';
import { Suite } from '../../testing/suite';
import type { Run } from '../command';

export const run: Run = async ({ root, terminal, flags }) => {
  const { streams, look, view } = terminal;
  const uncoloured = { ...look, paint: plain };
  const reporter = view.send
    ? (await import('../../testing/report/json')).jsonReporter(uncoloured, view.send)
    : textReporter(look, streams.out, streams.err, flags.compactWarnings);
  const suite = new Suite(root, flags, reporter);
  // A second interrupt ends the process wherever it is.
  process.on('exit', () => suite.tellRemains());
  const result = await suite.run();
  const { junitXml: path } = flags;
  if (path) onDisk(root.workdir, path, 'written', (file) => writeFileSync(file, junitXml(result, uncoloured)));
  return result.status === 'fail' || result.status === 'error' ? 1 : 0;
};
