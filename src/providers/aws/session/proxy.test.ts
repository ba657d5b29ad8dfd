import { proxyChoice } from './proxy';

test.each([
  ['amazonaws.com', 'https://sqs.eu-west-1.amazonaws.com', true],
  ['a.test, Example.com', 'https://example.com', true],
  ['example.com', 'https://notexample.com', false],
  ['.example.com', 'https://example.com', false],
  ['*.example.com', 'https://s3.example.com', true],
  ['example.com:443', 'https://example.com', true],
  ['example.com:443', 'https://example.com:9000', false],
  ['10.0.0.0/8', 'https://10.1.2.3:9000', true],
  ['10.0.0.0/8,10.0.0.0/99', 'https://11.1.2.3', false],
  ['fd00::1', 'https://[fd00:0::1]', true],
  ['[fd00::1]:9000', 'https://[fd00::1]:9000', true],
  ['*', 'https://example.com', true],
  ['', 'https://localhost:4566', true],
  ['', 'https://127.0.0.2', true],
  ['', 'https://[::1]', true],
  ['', 'http://example.com', true],
])('with NO_PROXY=%s, %s is reached directly: %s', (NO_PROXY, url, isDirect) => {
  expect(proxyChoice({}, { HTTPS_PROXY: 'proxy:3128', NO_PROXY })!(url)).toBe(isDirect ? '' : 'http://proxy:3128');
});

test('a block overrides the environment, where upper case comes first', () => {
  const env = { HTTPS_PROXY: 'upper:1', https_proxy: 'lower:1', http_proxy: 'socks5://plain:1', no_proxy: 'a.test' };
  expect(proxyChoice({}, env)!('https://b.test')).toBe('http://upper:1');
  expect(proxyChoice({}, env)!('http://b.test')).toBe('socks5://plain:1');
  expect(proxyChoice({ https_proxy: '' }, env)!('https://b.test')).toBe('');
  expect(proxyChoice({ https_proxy: 'own:1', no_proxy: 'b.test' }, env)!('https://a.test')).toBe('http://own:1');
});

test('a proxy that cannot be used is refused, and its password is not quoted', () => {
  const choose = proxyChoice({}, { HTTPS_PROXY: 'ftp://ann:hunter2@proxy' })!;
  expect(() => choose('https://a.test')).toThrow(/^HTTPS_PROXY(?!.*hunter2)/);
});
