import { request } from '../../shared/api.js';
import { createStore } from '../ui/store.js';
import { refreshAll } from '../ui/use-live-query.js';
import { LONG_WRITE_MS } from '../ui/write.js';
import { FindPositionsDocument } from './positions.generated.js';

const NO_COUNTS = { tried: 0, atAddress: 0, atTown: 0, notFound: 0, failed: 0 };
/** Steps without a geocoder are quick, and each refresh reads the whole page again. */
const REFRESH_MS = 2000;

export type PositionRun = typeof NO_COUNTS & {
  state: 'running' | 'stopping' | 'stopped' | 'done';
  refine: boolean;
  remaining: number;
  cursor?: string;
  actionId?: string | null;
  /** The geocoder's, which the run outlasts. */
  problem?: string | null;
  /** What stopped it. */
  error?: Error | undefined;
};

/** The page asks for one step after another, so a run goes on in the console's other tabs and ends with the page. */
export const positionRun = createStore<PositionRun | undefined>(undefined);

const current = (): PositionRun => positionRun.get() as PositionRun;
const update = (changes: Partial<PositionRun>): void => positionRun.set({ ...current(), ...changes });

export function startRun(refine: boolean, remaining: number): Promise<void> {
  positionRun.set({ ...NO_COUNTS, state: 'stopped', refine, remaining });
  return resumeRun();
}

export function stopRun(): void {
  if (current().state === 'running') update({ state: 'stopping' });
}

export async function resumeRun(): Promise<void> {
  if (current().state !== 'stopped') return;
  update({ state: 'running', error: undefined });
  let refreshedAt = performance.now();
  try {
    while (current().state === 'running') {
      await takeStep();
      if (performance.now() < refreshedAt + REFRESH_MS) continue;
      refreshAll();
      refreshedAt = performance.now();
    }
  } catch (error) {
    update({ error: error as Error });
  }
  if (current().state !== 'done') update({ state: 'stopped' });
  refreshAll();
}

async function takeStep(): Promise<void> {
  const { cursor: after, refine } = current();
  const { findPositions: step } = await request(
    FindPositionsDocument,
    { after, refine },
    undefined,
    LONG_WRITE_MS,
  );
  if (!step) return;
  const run = { ...current(), ...step, problem: step.problem ?? current().problem };
  for (const name of Object.keys(NO_COUNTS) as (keyof typeof NO_COUNTS)[]) run[name] += current()[name];
  update({ ...run, ...(step.remaining === 0 && { state: 'done' }) });
}
