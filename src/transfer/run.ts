import { sql, TransactionRollbackError } from 'drizzle-orm';
import { BreakwaterError, unavailable } from '../base/errors.js';
import { type Database, type Db, withConnection } from '../db/database.js';
import { describeError, outageOf, sqlState } from '../db/errors.js';
import { holdKey } from './key.js';
import { OptionError } from './remarks.js';
import { clearSession, Steps, type Write } from './store/steps.js';
import { describeLockWait, endWithClient, limitLockWaits } from './store/waiting.js';

export type Progress = (step: string, fraction: number) => void;

/** What a failure would leave, and what to do about it. */
export interface Stake {
  readonly isWritten: boolean;
  readonly sentence: string;
}

export interface RunOptions {
  progress: Progress;
  /** The name of the key that asked for it. By default it is the database role. */
  author?: string | undefined;
  /** The id of that key. Nothing is committed once it has been revoked. */
  keyId?: string | undefined;
  /** In short transactions, for the embedded database of a running node. See `Steps`. */
  isSliced?: boolean | undefined;
  /** Hears of each change of the stake, for a caller that may have to tell of this process's death. */
  onStake?: ((stake: Stake) => void) | undefined;
}

/** An import, or the undoing of one. */
export interface Work {
  readonly name: 'import' | 'undo';
  readonly dryRun: boolean;
  /** Comes first in each transaction that writes. */
  enter?(tx: Db): Promise<void>;
  /** Gives whether there is anything to commit. */
  run(steps: Steps): Promise<boolean>;
  /** What to do when only some slices were committed. */
  afterPart(): string;
}

/** The last step of each transaction that commits. The sentence says what a failure from then on would leave. */
type BeforeCommit = (tx: Db, sentence: string) => Promise<void>;

const LOCK_NOT_AVAILABLE = '55P03';
const DONE = { import: 'imported', undo: 'undone' };

/** Its errors say what was written. It is for the caller to wait until every node serves that. */
export async function runWork(
  database: Database,
  work: Work,
  { isSliced, onStake, keyId }: RunOptions,
): Promise<void> {
  const nothing: Stake = { isWritten: false, sentence: `Nothing was ${DONE[work.name]}.` };
  let stake = nothing;
  onStake?.(stake);
  const beforeCommit: BeforeCommit = async (tx, sentence) => {
    if (keyId) await holdKey(tx, keyId);
    if (sentence === stake.sentence) return;
    stake = { isWritten: true, sentence };
    onStake?.(stake);
  };

  try {
    await withConnection(database, (db) =>
      isSliced
        ? inSlices(db, work, beforeCommit)
        : inOneTransaction(db, work, beforeCommit, database.embedded),
    );
  } catch (error) {
    if (error instanceof TransactionRollbackError) return;
    // A commit that Postgres refused has written nothing.
    throw explain(error, work.name, isSliced || outageOf(error) === 'interrupted' ? stake : nothing);
  }
}

async function inOneTransaction(
  db: Db,
  work: Work,
  beforeCommit: BeforeCommit,
  isAlone: boolean,
): Promise<void> {
  const transaction = db.transaction(
    async (tx) => {
      if (!isAlone) await endWithClient(tx);
      // Two imports at once would each miss the shops that the other adds.
      await tx.execute(sql`select pg_advisory_xact_lock(hashtext('breakwater.import'))`);
      await limitLockWaits(tx);
      // Compiling these one-off statements costs more than it saves.
      await tx.execute(sql`select set_config('jit', 'off', true),
        set_config('cursor_tuple_fraction', '1', true), set_config('work_mem', '32MB', true)`);
      await work.enter?.(tx);
      if (!(await work.run(new Steps(tx, (step) => step(tx), false))) || work.dryRun) tx.rollback();
      await beforeCommit(tx, `That was during the commit. Run the ${work.name} again, which is safe.`);
    },
    { isolationLevel: 'read committed' },
  );
  await transaction.catch(async (error) => {
    throw sqlState(error) === LOCK_NOT_AVAILABLE ? unavailable(await describeLockWait(db)) : error;
  });
}

/** The node runs one of these at a time. */
async function inSlices(db: Db, work: Work, beforeCommit: BeforeCommit): Promise<void> {
  const write: Write = async <T>(step: (tx: Db) => Promise<T>) => {
    let result: T | undefined;
    const transaction = db.transaction(async (tx) => {
      await work.enter?.(tx);
      result = await step(tx);
      if (work.dryRun) tx.rollback();
      await beforeCommit(tx, work.afterPart());
    });
    await transaction.catch((error) => {
      if (!(error instanceof TransactionRollbackError)) throw error;
    });
    return result as T;
  };
  await clearSession(db);
  await work.run(new Steps(db, write, true));
}

function explain(error: unknown, name: Work['name'], { isWritten, sentence }: Stake): BreakwaterError {
  const isOurs = error instanceof BreakwaterError;
  const cause = isOurs ? error.message : `The ${name} failed: ${describeError(error).replace(/\.$/, '')}.`;
  if (isWritten) return new BreakwaterError('OUTCOME_UNKNOWN', `${cause} ${sentence}`);
  if (error instanceof OptionError)
    return new OptionError({ ...error.remark, fact: `${error.remark.fact} ${sentence}` }, error.code);
  return new BreakwaterError(isOurs ? error.code : 'UNAVAILABLE', `${cause} ${sentence}`);
}
