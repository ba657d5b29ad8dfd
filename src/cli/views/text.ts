import type { Diagnostic } from '../../language/syntax/diagnostics';
import { renderCompactWarnings, renderDiagnostics } from '../../render/diagnostics';
import { renderPlan } from '../../render/plan-text';
import { eventText, isReading, tallyLine, timed } from '../../render/progress';
import { renderStopped } from '../../render/stopped';
import { renderOutputs } from '../../render/value-text';
import type { Flags } from '../flags';
import type { Streams, View } from './view';

/** Plain lines, with a heartbeat for what takes long. */
export function textView({ look, out, err }: Streams, { concise, full, compactWarnings }: Flags): View {
  return {
    say: out,
    note: err,
    tell(diagnostics) {
      const of = (wanted: string): Diagnostic[] => diagnostics.filter(({ severity }) => severity === wanted);
      const renderWarnings = compactWarnings && of('error').length === 0 ? renderCompactWarnings : renderDiagnostics;
      err(renderWarnings(of('warning'), look) + renderDiagnostics(of('error'), look));
    },
    event: timed((event) => {
      const line = eventText(event, look);
      const isChatter = event.kind !== 'provisioner' && isReading(event.activity);
      if (line && !(concise && isChatter)) out(`${line}\n`);
    }),
    plan: (plan, typeOf) => out(renderPlan(plan, typeOf, look, concise ? 'concise' : full ? 'full' : 'usual')),
    stopped: (stopped) => err(renderStopped(stopped, look)),
    applied(plan, tally, outputs) {
      out(`\n${look.paint('green', tallyLine(plan.mode, tally))}\n`);
      if (outputs.size > 0) out(`\n${look.paint('green', 'Outputs:')}\n\n${renderOutputs(outputs)}`);
    },
  };
}
