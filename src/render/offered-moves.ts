import type { OfferedMove, Plan } from '../engine/plan/plan';
import { counted, type Look } from './look';

const MOST_SHOWN = 10;

export const movedBlocks = (moves: readonly OfferedMove[]): string =>
  moves.map(({ from, to }) => `moved {\n  from = ${from}\n  to   = ${to}\n}\n`).join('\n');

export const RENAME_ADVICE = 'To keep what is only renamed, add this to the root module';

export function shownMoves({ offeredMoves }: Plan): string {
  const more = offeredMoves.length - MOST_SHOWN;
  return movedBlocks(offeredMoves.slice(0, MOST_SHOWN)) + (more > 0 ? `\n# and ${counted(more, 'more block')}\n` : '');
}

export function renderOfferedMoves(plan: Plan, { paint }: Look): string {
  if (!plan.offeredMoves[0]) return '';
  const advice = `${paint('bold', 'This looks like a rename.')} ${RENAME_ADVICE} (plan -generate-moved-out=FILE writes it):`;
  return `\n${advice}\n\n${shownMoves(plan).replace(/^(?=.)/gm, '  ')}`;
}
