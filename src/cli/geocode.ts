import { badInput } from '../base/errors.js';
import { waitOutLease } from '../cache/index.js';
import { STEP_SHOPS } from '../catalog/long-writes.js';
import { withConnection } from '../db/database.js';
import { Geocoder } from '../geocoding/geocoder.js';
import { type Miss, PositionFinder, type Run, type Step } from '../geocoding/position-finder.js';
import type { RunStatements } from '../geocoding/turns.js';
import { RedisLink } from '../redis/link.js';
import { withDatabase } from './database.js';
import { createLogger } from './logger.js';
import { printable } from './printable.js';
import { progressBar } from './progress.js';
import { geocoderOptionsOf, type Settings } from './settings.js';

const MISSES_PRINTED = 20;
/** Where no bar is drawn, a line says how far it is this often. */
const PROGRESS_LINE_MS = 10_000;
const EXIT_STOPPED = 130;

const REASONS: Record<Miss, string> = {
  UNKNOWN_TOWN: 'its town is missing or not known',
  AMBIGUOUS_TOWN: 'several towns have that name, so it needs a region or a country',
  CHANGED: 'it was being changed',
};

export interface GeocodeOptions {
  refine?: boolean;
  json?: boolean;
}

type Totals = Omit<Step, 'after'>;

/** A signal ends it after the step that is under way, whose positions are kept. */
export async function geocode(settings: Settings, { refine = false, json }: GeocodeOptions): Promise<void> {
  const options = geocoderOptionsOf(settings);
  if (refine && !options) throw badInput('--refine asks the geocoder, so it needs GEOCODER_URL.');
  const logger = createLogger({ ...settings, LOG_LEVEL: 'silent' });
  const redis =
    options && settings.REDIS_URL
      ? new RedisLink(settings.REDIS_URL, settings.REDIS_PREFIX, { redisErrors: 0 }, logger)
      : undefined;
  const totals = await withDatabase(settings, (database) =>
    withConnection(database, async (db) => {
      await redis?.ready();
      const run: RunStatements = (work) => work(db);
      const geocoder = options && new Geocoder(options, run, redis, logger);
      return runToEnd(new PositionFinder(geocoder, run, run, STEP_SHOPS.server), refine);
    }),
  ).finally(() => redis?.close());
  if (settings.DATABASE_URL && totals.actionId) await waitOutLease();
  process.stdout.write(
    json ? `${JSON.stringify(totals)}\n` : printable(describe(totals, options !== undefined)),
  );
  if (totals.remaining > 0) process.exitCode = EXIT_STOPPED;
}

async function runToEnd(finder: PositionFinder, refine: boolean): Promise<Totals> {
  let isStopped = false;
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => {
      isStopped = true;
    });
  }
  const run: Run = { after: '0', actionId: undefined, refine, author: undefined };
  const counts = { atAddress: 0, atTown: 0, tried: 0, failed: 0 };
  const missed: Step['missed'] = [];
  const bar = progressBar(1, 'Finding');
  let [problem, lineAt] = [undefined as string | undefined, performance.now()];
  try {
    for (;;) {
      const { after, actionId, remaining, ...step } = await finder.step(run);
      Object.assign(run, { after, actionId });
      for (const name of Object.keys(counts) as (keyof typeof counts)[]) counts[name] += step[name];
      missed.push(...step.missed);
      problem = step.problem ?? problem;
      if (remaining === 0 || isStopped) return { ...counts, missed, remaining, problem, actionId };
      const progress = `${counts.tried} of ${counts.tried + remaining} shops`;
      bar.update(counts.tried / (counts.tried + remaining), { step: progress });
      if (process.stderr.isTTY || performance.now() < lineAt) continue;
      process.stderr.write(`${progress}\n`);
      lineAt = performance.now() + PROGRESS_LINE_MS;
    }
  } finally {
    bar.stop();
  }
}

function describe(totals: Totals, hasGeocoder: boolean): string {
  const { atAddress, atTown, missed, tried, remaining, failed, problem, actionId } = totals;
  if (tried + remaining === 0)
    return `Every shop has a position.${hasGeocoder ? ' --refine looks up the addresses of those that have only their town.' : ''}`;
  const lines = [
    `${atAddress} found at their address, ${atTown} put at the middle of their town, ${missed.length} not found.`,
    ...missed
      .slice(0, MISSES_PRINTED)
      .map(({ id, name, reason }) => `  ${JSON.stringify(name)} (id ${id}): ${REASONS[reason]}`),
    missed.length > MISSES_PRINTED && `  … and ${missed.length - MISSES_PRINTED} more`,
    failed > 0 && `The geocoder failed for ${failed}: ${problem}. To ask again: breakwater geocode --refine`,
    !hasGeocoder &&
      atTown > 0 &&
      'To find their addresses, set GEOCODER_URL and run: breakwater geocode --refine',
    remaining > 0 && `Stopped with ${remaining} shops to go. Run it again to go on.`,
    actionId && `To undo it: breakwater undo ${actionId}`,
  ];
  return lines.filter(Boolean).join('\n');
}
