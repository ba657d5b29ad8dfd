// No test may reach a real account or follow the developer's own settings.
// Jest gives each test file a copy of process.env, so a child process gets these only if it is handed `env`.
const { devNull } = require('node:os');

for (const name of Object.keys(process.env))
  if (
    /^(AWS_|ARM_|AZURE_|GOOGLE_|STORAGE_EMULATOR_|PG|TF_|TSIAC_|(HTTPS?|ALL)_PROXY$|SSH_AUTH_SOCK$|FORCE_COLOR$)/i.test(
      name,
    )
  )
    delete process.env[name];

Object.assign(process.env, {
  AWS_ACCESS_KEY_ID: 'test',
  AWS_SECRET_ACCESS_KEY: 'test',
  AWS_REGION: 'eu-west-1',
  // Nothing listens on port 9: until a test starts the emulator, a stray call fails on loopback.
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
  AWS_CONFIG_FILE: devNull,
  AWS_SHARED_CREDENTIALS_FILE: devNull,
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  TF_CLI_CONFIG_FILE: devNull,
  // Stops Terraform, which some scripts run, from asking for its latest version.
  CHECKPOINT_DISABLE: '1',
  NO_COLOR: '1',
});

// A script that borrows this file has no cache of its own.
if (process.env.RUN_CACHE) process.env.XDG_CACHE_HOME = process.env.RUN_CACHE;
