import { BreakwaterError, unavailable } from '../base/errors.js';
import { type Database, type Db, rolledBack, withConnection } from '../db/database.js';
import { describeError, outageOf, sqlState } from '../db/errors.js';
import { holdKey } from './key.js';
import { OptionError } from './remarks.js';
import type { Steps } from './store/steps.js';
import { describeLockWait, takeTurn } from './store/waiting.js';

export type Progress = (step: string, fraction: number) => void;

/** What a failure would leave, and what to do about it. */
export interface Stake {
  readonly isWritten: boolean;
  readonly sentence: string;
  /** The import to undo, if it is cancelled. */
  readonly importId?: string | undefined;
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
  run(steps: Steps): Promise<unknown>;
  /** What to do when only some slices were committed. */
  afterPart(): string;
  importId?(): string | undefined;
}

const LOCK_NOT_AVAILABLE = '55P03';
const DONE = { import: 'imported', undo: 'undone' };

/** Its errors say what was written. It is for the caller to wait until every node serves that. */
export async function runWork(
  database: Database,
  work: Work,
  { isSliced = false, onStake, keyId }: RunOptions,
): Promise<void> {
  const nothing: Stake = { isWritten: false, sentence: `Nothing was ${DONE[work.name]}.` };
  let stake = nothing;
  onStake?.(stake);

  /** The sentence says what a failure would leave from the commit on. */
  async function transact<T>(db: Db, step: (tx: Db) => Promise<T>, sentence: () => string): Promise<T> {
    const enclosed = async (tx: Db): Promise<T> => {
      if (!database.embedded) await takeTurn(tx);
      await work.enter?.(tx);
      if (work.dryRun) return rolledBack(tx, step);
      const result = await step(tx);
      if (keyId) await holdKey(tx, keyId);
      stake = { isWritten: true, sentence: sentence(), importId: work.importId?.() };
      onStake?.(stake);
      return result;
    };
    return db.transaction(enclosed, { isolationLevel: 'read committed' });
  }

  await withConnection(database, async (db) => {
    try {
      if (isSliced) await work.run({ db, write: (step) => transact(db, step, work.afterPart), isSliced });
      else {
        const run = (tx: Db): Promise<unknown> => work.run({ db: tx, write: (step) => step(tx), isSliced });
        await transact(
          db,
          run,
          () => `That was during the commit. Run the ${work.name} again, which is safe.`,
        );
      }
    } catch (error) {
      throw sqlState(error) === LOCK_NOT_AVAILABLE ? unavailable(await describeLockWait(db)) : error;
    }
  }).catch((error) => {
    // A commit that Postgres refused has written nothing.
    throw explain(error, work.name, isSliced || outageOf(error) === 'interrupted' ? stake : nothing);
  });
}

function explain(error: unknown, name: Work['name'], { isWritten, sentence }: Stake): BreakwaterError {
  const isOurs = error instanceof BreakwaterError;
  const cause = isOurs ? error.message : `The ${name} failed: ${describeError(error).replace(/\.$/, '')}.`;
  if (isWritten) return new BreakwaterError('OUTCOME_UNKNOWN', `${cause} ${sentence}`);
  if (error instanceof OptionError)
    return new OptionError({ ...error.remark, fact: `${error.remark.fact} ${sentence}` }, error.code);
  return new BreakwaterError(isOurs ? error.code : 'UNAVAILABLE', `${cause} ${sentence}`);
}
