import type { ParsedNode } from 'yaml';
import { TOO_DEEP } from '../values/limits';
import { ExcessError, refuse } from './define';

/** The part of the library's lexer that decides how far a continued line must be indented. */
interface LexerState {
  indentNext: number;
  parseFlowCollection(): Generator<string, unknown>;
  parseQuotedScalar(): Generator<string, unknown>;
}

/** Terraform lets brackets and quotes continue at any indent, as in JSON pasted into YAML. The standard does not. */
function lenientLexer(): import('yaml').Lexer {
  const { Lexer } = require('yaml') as typeof import('yaml');
  const lexer = new Lexer();
  const state = lexer as unknown as LexerState;
  for (const step of ['parseFlowCollection', 'parseQuotedScalar'] as const) {
    const strict = state[step];
    state[step] = function* () {
      const required = state.indentNext;
      state.indentNext = 0;
      const next = yield* strict.call(state);
      state.indentNext = required;
      return next;
    };
  }
  return lexer;
}

/** The tree of the only document in the text, with every scalar left as text. */
export function parseYaml(text: string): ParsedNode | null {
  const { Composer, Parser } = require('yaml') as typeof import('yaml');
  const parser = new Parser();
  const tokens = [...lenientLexer().lex(text)].flatMap((lexeme) => [...parser.next(lexeme)]).concat([...parser.end()]);
  const composer = new Composer({ schema: 'failsafe', uniqueKeys: false, resolveKnownTags: false });
  const [document, second] = composer.compose(tokens);
  if (!document) refuse('the text holds no YAML document', 0);
  if (second) refuse('the text holds more than one YAML document', 0);
  const [fault] = document.errors;
  if (fault?.code === 'RESOURCE_EXHAUSTION') throw new ExcessError(TOO_DEEP);
  if (fault) refuse(`line ${text.slice(0, fault.pos[0]).split('\n').length} is not valid YAML: ${fault.message}`, 0);
  return document.contents;
}
