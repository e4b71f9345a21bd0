import { within } from '../../base/time.js';
import type { NodeOverview } from './overview.js';
import type { Heard, ReportTable } from './report-table.js';

/** A node that has missed about three reports is silent. */
export const SILENT_MS = 4000;
/** The status matters most when Postgres is in trouble, so its answer waits no longer than this. */
const PATIENCE_MS = 1000;

export interface Peer extends Heard {
  state: NodeOverview['state'];
}

/** What this node knows of the others. It reads their reports only when asked. */
export class Peers {
  private last: { heard: Heard[]; at: number } = { heard: [], at: 0 };
  private readonly read = oneAtATime(async () => {
    const heard = (await this.table?.readOthers()) ?? [];
    this.last = { heard, at: performance.now() };
    return true;
  });

  constructor(private readonly table: ReportTable | undefined) {}

  /** If their reports cannot be read, these are the ones last read, at their present age. */
  async list(): Promise<{ peers: Peer[]; isCurrent: boolean }> {
    const isCurrent = (await patiently(this.read())) ?? false;
    const since = Math.round(performance.now() - this.last.at);
    const peers = this.last.heard
      .map((heard) => ({ ...heard, age: heard.age + since }))
      .map((heard) => ({ ...heard, state: stateOf(heard, isCurrent) }));
    return { peers, isCurrent };
  }
}

function stateOf({ report, age }: Heard, isCurrent: boolean): Peer['state'] {
  if (report.hasStopped) return 'stopped';
  if (report.isReplaced) return 'replaced';
  if (age < SILENT_MS) return 'live';
  return isCurrent ? 'silent' : 'unknown';
}

/** Undefined if the work fails or is slow. */
export function patiently<T>(work: Promise<T>): Promise<T | undefined> {
  return within(PATIENCE_MS, work, () => new Error('too slow')).catch(() => undefined);
}

/** Calls that come while `work` runs share that run. */
export function oneAtATime<T>(work: () => Promise<T>): () => Promise<T> {
  let running: Promise<T> | undefined;
  return () => {
    running ??= work().finally(() => {
      running = undefined;
    });
    return running;
  };
}
