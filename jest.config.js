module.exports = {
  roots: ['src', 'test'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.(ts|js)$': '<rootDir>/test/support/transform.js' },
  // Packages that ship only ES modules are transformed like our own code.
  transformIgnorePatterns: [
    '/node_modules/(?!(chalk|human-id|[\\w-]*proxy-agent[\\w-]*|agent-base|gaxios|node-fetch|fetch-blob|formdata-polyfill|data-uri-to-buffer|proxy-from-env|p-limit|shlex|yocto-queue)/)',
  ],
  globalSetup: '<rootDir>/test/support/run-cache.js',
  setupFiles: ['<rootDir>/test/support/environment.js'],
  testTimeout: 120_000,
  maxWorkers: 2,
};
