import { DECLARED, mark, objectValue, stringValue } from '../../language/values/value';
import { Secrets } from './secrets';

function knowing(...texts: string[]) {
  const secrets = new Secrets();
  const entries = texts.map((text) => [text, mark(stringValue(text), DECLARED)] as const);
  secrets.notice(objectValue([...entries, ['open', stringValue('ordinary')]]));
  return secrets;
}

test('a secret is masked as it is, quoted or percent-encoded, and its unmarked neighbour is not', () => {
  const secret = 'p@ss "word"';
  const text = ['ordinary', secret, JSON.stringify(secret), encodeURIComponent(secret)].join(' ');
  expect(knowing(secret).mask(text)).toBe('ordinary (sensitive value) "(sensitive value)" (sensitive value)');
});

test('secrets that overlap or share a start leave no part showing', () => {
  expect(knowing('abcdefgh', 'efghijkl', 'abcdefghij').mask('<abcdefghijkl>')).toBe('<(sensitive value)>');
});
