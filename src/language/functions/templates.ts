import { convert } from '../values/convert';
import { isName } from '../values/path';
import { DYNAMIC, STRING } from '../values/types';
import type { Mapping, Value } from '../values/value';
import { define, refuse, type Family, type FunctionHost } from './define';
import { readText } from './files';
import { mapping, string } from './parameters';

/** The function whose template is being rendered. Evaluation is synchronous, so there is at most one. */
let rendering: 'templatefile' | 'templatestring' | undefined;

/** A template may not render another, and one that came from a string may not look at files either. */
export function checkAllowedHere(name: string): void {
  if (rendering && (name.startsWith('template') || (rendering === 'templatestring' && name.startsWith('file')))) {
    refuse(`a template that ${rendering} renders may not call it; pass the result in as a variable`);
  }
}

function render(by: typeof rendering, text: string, name: string, { entries }: Mapping, host: FunctionHost): Value {
  for (const key of entries.keys()) {
    if (!isName(key)) refuse(`${JSON.stringify(key)} cannot be the name of a template's variable`, 1);
  }
  rendering = by;
  try {
    return host.renderTemplate(text, name, entries);
  } finally {
    rendering = undefined;
  }
}

export const templateFunctions: Family = {
  templatefile: define([string, mapping], DYNAMIC, (path, variables, host) =>
    render('templatefile', readText(path, host), path, variables, host),
  ),
  templatestring: define([string, mapping], STRING, (text, variables, host) => {
    const result = render('templatestring', text, '<templatestring argument>', variables, host);
    return result.kind === 'null' ? refuse('the template gives null, not a string') : convert(result, STRING);
  }),
};
