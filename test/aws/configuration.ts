import type { LocalAws } from '../support/aws';
import { project } from '../support/project';
import { files } from './cases';

/** Makes projects that use this emulator, each with app.zip and with `var.step` for a test to turn. */
export const configuredFor =
  (aws: LocalAws) =>
  (text: string, env = {}) =>
    project(
      { 'main.tf': `${text}\n`, 'step.tf': 'variable "step" { default = 1 }', 'app.zip': files['app.zip'] },
      { ...aws.env, ...env },
    );

export const count = (calls: string[], call: string) => calls.filter((each) => each === call).length;

export const ROLE = `resource "aws_iam_role" "app" {
  name               = "app"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}`;

export const lambdaWith = (settings = '') => `${ROLE}
resource "aws_lambda_function" "app" {
  function_name    = "app"
  role             = aws_iam_role.app.arn
  runtime          = "nodejs22.x"
  handler          = "index.handler"
  filename         = "app.zip"
  source_code_hash = filebase64sha256("app.zip")
  ${settings}
}
output "version" { value = aws_lambda_function.app.version }`;

/** A fault for the emulator: the role lacks the right to this call. */
export const forbidden = (call: string) => ({ call, times: 1000, status: 403, code: 'AccessDenied' });

export const writesIn = (calls: string[]) => calls.filter((call) => !/:(Get|List|Describe|GET)/.test(call));
