// Each run of the tests starts with empty caches, so that none depends on what an earlier run has left.
const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

module.exports = () => {
  // Only environment.js turns this into XDG_CACHE_HOME: the programs that tests install stay in the user's cache.
  const folder = (process.env.RUN_CACHE = mkdtempSync(join(tmpdir(), 'tsiac-caches-')));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
};
