import { stringLiteral } from '../language/syntax/literal';
import { formatNumber } from '../language/values/number';
import { childrenOf, deepMarks, type Value } from '../language/values/value';
import { cached } from '../maps';
import { SHORTEST_MASKED } from '../providers/sensitivity';

export const HIDDEN = '(sensitive value)';

/** The last net: masks known secrets in text that has no marks, such as an error that AWS echoes. */
export class Secrets {
  private readonly texts = new Set<string>();
  /** The lengths of the secrets that start with each run of characters, so that masking takes one pass however many there are. */
  private readonly lengthsByStart = new Map<string, Set<number>>();
  private unread: Value[] = [];

  /** Values are only looked into when something is masked, which many runs never need. */
  notice(value: Value): void {
    this.unread.push(value);
  }

  private read(value: Value, isSecret: boolean): void {
    if (!isSecret && !deepMarks(value)) return;
    for (const child of childrenOf(value)) this.read(child, isSecret || value.marks !== 0);
    const text = value.kind === 'string' ? value.value : value.kind === 'number' ? formatNumber(value.value) : '';
    // A key or certificate may be echoed line by line.
    const lines = text.split(/\r?\n/).filter((line) => /^\S{16,}$/.test(line));
    if (text.length < SHORTEST_MASKED || this.texts.has(text)) return;
    const quoted = [stringLiteral(text), JSON.stringify(text)].map((each) => each.slice(1, -1));
    for (const form of [text, text.trim(), ...quoted, encodeURIComponent(Buffer.from(text).toString()), ...lines]) {
      if (form.length < SHORTEST_MASKED) continue;
      const start = form.slice(0, SHORTEST_MASKED);
      this.texts.add(form);
      cached(this.lengthsByStart, start, () => new Set()).add(form.length);
    }
  }

  mask(text: string): string {
    for (const value of this.unread.splice(0)) this.read(value, false);
    if (this.texts.size === 0) return text;
    let masked = '';
    // Secrets may overlap, so one mask stands for each unbroken run of them.
    let hiddenUntil = 0;
    for (let at = 0; at + SHORTEST_MASKED <= text.length; at++) {
      for (const length of this.lengthsByStart.get(text.slice(at, at + SHORTEST_MASKED)) ?? []) {
        if (!this.texts.has(text.slice(at, at + length))) continue;
        if (at >= hiddenUntil) masked += text.slice(hiddenUntil, at) + HIDDEN;
        hiddenUntil = Math.max(hiddenUntil, at + length);
      }
    }
    return masked + text.slice(hiddenUntil);
  }

  /** Masks only the instance keys in some text, and leaves the names around them readable. */
  maskKeys(text: string): string {
    return text.replace(/\["(?:[^"\\\n]|\\.)*"\]/g, (key) => this.mask(key));
  }
}
