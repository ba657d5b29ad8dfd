import { isPending } from '../../engine/plan/plan';
import { liveLines, type Board } from '../../render/live';
import { isReading } from '../../render/progress';
import { declarationOf } from '../../state/address';
import type { Flags } from '../flags';
import { textView } from './text';
import type { Streams, View } from './view';

const REDRAW_MS = 100;

/** On a terminal: finished work scrolls by, above a board of what is running and what waits. */
export function liveView(streams: Streams, flags: Flags): View {
  let board: Board = { title: 'Refreshing', done: 0, total: 0, running: new Map(), waiting: [] };
  let height = 0;
  let isCounted = false;

  function erase(): void {
    if (height > 0) streams.out(`\x1b[${height}F\x1b[J`);
    height = 0;
  }
  function redraw(): void {
    const { columns, rows } = process.stdout;
    const lines = board.running.size > 0 ? liveLines(board, columns || 80, rows || 24, streams.look) : [];
    erase();
    if (lines.length > 0) streams.out(`${lines.join('\n')}\n`);
    height = lines.length;
  }
  setInterval(redraw, REDRAW_MS).unref();
  process.on('exit', erase);

  const above =
    (write: (text: string) => void) =>
    (text: string): void => {
      erase();
      write(text);
    };
  const text = textView({ ...streams, out: above(streams.out), err: above(streams.err) }, flags);
  return {
    ...text,
    event(event) {
      if (event.kind === 'provisioner') return text.event(event);
      const { kind, activity } = event;
      if (!isCounted && kind === (activity.action === 'refresh' ? 'queued' : 'started')) board.total++;
      if (kind === 'started') board.running.set(activity, Date.now());
      else if (kind !== 'queued') board.done++;
      if (kind === 'finished' || kind === 'failed') board.running.delete(activity);
      if (!isReading(activity)) text.event(event);
    },
    applying({ changes }, graph) {
      const pending = changes.filter(isPending);
      const total = pending.length + pending.filter(({ action }) => action === 'replace').length;
      const blocks = new Set(pending.filter(({ after }) => after).map(({ address }) => declarationOf(address)));
      const waiting = [...blocks].map((id) => ({ id, needs: graph.managedDependencies.get(id) ?? [] }));
      [board, isCounted] = [{ title: 'Applying', done: 0, total, running: new Map(), waiting }, true];
    },
    say(message) {
      // Whatever is said after an apply may be followed by another plan.
      if (board.running.size === 0)
        [board, isCounted] = [{ ...board, title: 'Refreshing', done: 0, total: 0, waiting: [] }, false];
      text.say(message);
    },
  };
}
