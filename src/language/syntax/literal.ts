function escape(character: string): string {
  if ('\n\r\t"\\'.includes(character)) return JSON.stringify(character).slice(1, -1);
  const code = character.codePointAt(0)!.toString(16);
  return code.length > 4 ? `\\U${code.padStart(8, '0')}` : `\\u${code.padStart(4, '0')}`;
}

/** A string in quotes, spelt as Terraform writes it. It can be pasted back, and holds nothing that cannot be seen. */
export function stringLiteral(text: string): string {
  if (/^[ !#-[\]-z]*$/.test(text)) return `"${text}"`;
  return `"${text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, escape).replace(/[$%](?=\{)/g, '$&$&')}"`;
}
