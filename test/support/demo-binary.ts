import { join } from 'node:path';

const PLUGIN = join(__dirname, 'plugin-v6.js');

/** With DEMO_LOG, each start is logged. */
export const DEMO_BINARY = `#!/bin/sh
echo start >>"\${DEMO_LOG:-/dev/null}"
exec "${process.execPath}" "${PLUGIN}"
`;
