import { project } from '../../test/support/project';
import { Workdir } from '../workdir';
import { readCliConfiguration } from './cli-configuration';

function read(files: Record<string, string>, env: NodeJS.ProcessEnv = {}) {
  const { folder } = project(files);
  return readCliConfiguration(new Workdir(folder, { HOME: folder, CACHES: '/caches', ...env }));
}

test.each([
  'credentials "a.example" { token = "t${x}" }',
  'credentials "A.example:443" { "token" = "t${x}", other = 1 } // a comment',
  'credentials { "a.example" { token = "\\u0074${x}" } }\n/* a comment */ disable_checkpoint = true',
  'credentials = {\r\n  "a.example" = { token = "t${x}" },\r\n}\r\nnote = <<EOT\n"\nEOT\n',
  'credentials a.example\n{\n token = "t${x}" }',
  '{"credentials": [{"a.example": {"token": "t${x}", "other": null}}]}',
])('HCL 1 may be written as %j', (text) => {
  expect(read({ '.terraformrc': text }).tokenFor('a.example')).toBe('t${x}');
});

test('only plugin_cache_dir takes from the environment', () => {
  expect(read({ '.tofurc': 'plugin_cache_dir = "${CACHES}/a$CACHES"' }).pluginCache).toBe('/caches/a/caches');
});

test("the user's folder is read after the main file, unless a file is chosen", () => {
  const token = (text: string) => `credentials "a.example" { token = "${text}" }`;
  const files = {
    '.terraformrc': `${token('main')}\nhost "a.example" { services = { "modules.v1" = "/m/" } }`,
    '.terraform.d/a.tfrc': token('first'),
    '.terraform.d/b.tfrc': token('last'),
    '.terraform.d/c.txt': 'not read',
    chosen: token('chosen'),
  };
  expect(read(files).tokenFor('a.example')).toBe('last');
  expect(read(files).servicesOf('a.example')).toEqual({ 'modules.v1': '/m/' });
  expect(read(files, { TF_CLI_CONFIG_FILE: 'chosen' }).tokenFor('a.example')).toBe('chosen');
  expect(read(files, { TF_TOKEN_a_example: 'variable' }).tokenFor('a.example')).toBe('variable');
});

test.each(['a = ', 'a { b = "secret', 'a = [1', '}', 'a = "C:\\Users"', 'a '.repeat(9999), `a = ${'['.repeat(9999)}`])(
  'bad syntax is refused without quoting it (%#)',
  (text) => {
    const file = expect.objectContaining({ name: expect.stringMatching(/\.tofurc$/), quotable: false });
    const diagnostics = [
      expect.objectContaining({ summary: 'Invalid syntax', range: expect.objectContaining({ file }) }),
    ];
    expect(() => read({ '.tofurc': text })).toThrow(expect.objectContaining({ diagnostics }));
  },
);
