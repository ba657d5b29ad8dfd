// A suite's result in JUnit's XML, laid out as Terraform does.
import type { Diagnostic } from '../../language/syntax/diagnostics';
import { timestamp } from '../../language/values/time';
import { maskedDetail, renderDiagnostics } from '../../render/diagnostics';
import { harmless, type Look } from '../../render/look';
import { countOf, type FileResult, type RunResult, type SuiteResult } from '../results';

type Attributes = Readonly<Record<string, string | number | undefined>>;

/** XML has no way to write most control characters, nor the last two of the first plane. */
const escaped = (text: string): string =>
  harmless(text)
    .replace(/[\ufffe\uffff]/g, '\ufffd')
    .replace(/[&<>"]/g, (found) => `&#${found.charCodeAt(0)};`);

function element(name: string, attributes: Attributes, content: string): string {
  const written = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : ` ${key}="${escaped(String(value))}"`,
  );
  return `<${name}${written.join('')}>${content}</${name}>\n`;
}

function told(name: string, attributes: Attributes, diagnostics: readonly Diagnostic[], look: Look): string {
  return diagnostics[0]
    ? element(name, attributes, escaped(look.secrets.maskKeys(renderDiagnostics(diagnostics, look))))
    : '';
}

function testCase(file: string, { name, status, time, diagnostics }: RunResult, look: Look): string {
  const of = (wanted: string): Diagnostic[] => diagnostics.filter(({ severity }) => severity === wanted);
  const [first] = of('error');
  const message =
    first &&
    look.secrets.maskKeys(status === 'fail' ? maskedDetail(first, look.secrets).split(/\r?\n/)[0]! : first.summary);
  const verdict =
    status === 'skip'
      ? element('skipped', { message: 'An earlier run ended in an error, or the tests were interrupted' }, '')
      : told(status === 'fail' ? 'failure' : 'error', { message }, of('error'), look);
  const timing = time && { time: (time.end - time.start) / 1000, timestamp: timestamp(new Date(time.start)) };
  return element(
    'testcase',
    { name, classname: file, ...timing },
    verdict + told('system-err', {}, of('warning'), look),
  );
}

function testSuite({ name, runs, diagnostics }: FileResult, look: Look): string {
  const counts = {
    tests: runs.length,
    skipped: countOf(runs, 'skip'),
    failures: countOf(runs, 'fail'),
    errors: countOf(runs, 'error'),
  };
  const cases = runs.map((run) => testCase(name, run, look)).join('');
  return element('testsuite', { name, ...counts }, `\n${cases}${told('system-err', {}, diagnostics, look)}`);
}

export const junitXml = ({ files }: SuiteResult, look: Look): string =>
  `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', {}, `\n${files.map((file) => testSuite(file, look)).join('')}`)}`;
