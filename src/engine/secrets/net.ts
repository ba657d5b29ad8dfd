import { stringLiteral } from '../../language/syntax/literal';
import { cached } from '../../maps';

export const HIDDEN = '(sensitive value)';

/** A shorter secret would match inside ordinary words, so it counts only where it stands alone. */
export const SHORTEST_INSIDE = 6;

/** What a text looks like inside a longer one that is in base64, wherever it starts. */
function inBase64(text: string): string[] {
  return ['', ' ', '  '].map((lead) => {
    const bytes = Buffer.from(lead + text);
    return bytes.toString('base64').slice(Math.ceil((lead.length * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
}

/** Finds any of many texts in one pass, also where it is quoted or encoded. */
export class Net {
  private readonly texts = new Set<string>();
  private readonly short = new Set<string>();
  private readonly lengthsByStart = new Map<string, Set<number>>();

  get isEmpty(): boolean {
    return this.texts.size === 0;
  }

  has(text: string): boolean {
    return this.texts.has(text);
  }

  add(text: string): void {
    if (text.length < SHORTEST_INSIDE) return void (text.trim() && this.short.add(text));
    if (this.texts.has(text)) return;
    // A key or certificate may be echoed line by line.
    const lines = text.split(/\r?\n/).filter((line) => /^\S{16,}$/.test(line));
    const quoted = [stringLiteral(text), JSON.stringify(text)].map((each) => each.slice(1, -1));
    const encoded = [encodeURIComponent(Buffer.from(text).toString()), ...inBase64(text)];
    for (const form of [text, text.trim(), ...quoted, ...encoded, ...lines]) {
      if (form.length < SHORTEST_INSIDE) continue;
      this.texts.add(form);
      cached(this.lengthsByStart, form.slice(0, SHORTEST_INSIDE), () => new Set()).add(form.length);
    }
  }

  mask(text: string): string {
    let masked = '';
    // Secrets may overlap, so one mask stands for each unbroken run of them.
    let hiddenUntil = 0;
    for (let at = 0; !this.isEmpty && at + SHORTEST_INSIDE <= text.length; at++) {
      this.lengthsByStart.get(text.slice(at, at + SHORTEST_INSIDE))?.forEach((length) => {
        if (!this.texts.has(text.slice(at, at + length))) return;
        if (at >= hiddenUntil) masked += text.slice(hiddenUntil, at) + HIDDEN;
        hiddenUntil = Math.max(hiddenUntil, at + length);
      });
    }
    return masked + text.slice(hiddenUntil);
  }

  maskWithShort(text: string): string {
    if (this.short.size === 0) return this.mask(text);
    const choices = Array.from(this.short, (each) => each.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
    return this.mask(text).replace(new RegExp(`(?<![\\p{L}\\p{N}])(?:${choices})(?![\\p{L}\\p{N}])`, 'gu'), HIDDEN);
  }
}
