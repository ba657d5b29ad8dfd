import { normalizeConstraints } from './lock-file';

test.each([
  ['', ''],
  ['< 5, >= 4.0', '>= 4.0.0, < 5.0.0'],
  ['~> 4, >=4, >= 4.0.0, = 4.3', '>= 4.0.0, ~> 4.0, 4.3.0'],
  ['!= 4.1, ~> 4.1, ~> 4.1.0, > 4.1, >= 4.1', '> 4.1.0, >= 4.1.0, ~> 4.1.0, ~> 4.1, != 4.1.0'],
  ['!= 5, < 5, <= 5, 5, 5.0.0-rc1', '5.0.0-rc1, 5.0.0, <= 5.0.0, < 5.0.0, != 5.0.0'],
])('the constraints "%s" are recorded in the one form that Terraform accepts', (written, recorded) => {
  expect(normalizeConstraints(written)).toBe(recorded);
});
