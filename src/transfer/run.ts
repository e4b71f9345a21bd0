import { and, eq, ne } from 'drizzle-orm';
import { BreakwaterError, unavailable } from '../base/errors.js';
import { Undo, type UndoTarget, type UndoTotals } from '../catalog/history/undo.js';
import { keys } from '../catalog/keys.js';
import { STEP_SHOPS } from '../catalog/long-writes.js';
import { type Database, type Db, rolledBack, withConnection } from '../db/database.js';
import { describeError, outageOf, sqlState } from '../db/errors.js';
import { OptionError } from './report.js';
import { describeLockWait, takeTurn } from './store/waiting.js';

export type Progress = (step: string, fraction: number) => void;

/** What a failure would leave, what to do about it, and the import that would have to be undone. */
export type Stake = Readonly<{ isWritten: boolean; sentence: string; importId?: string | undefined }>;

export interface RunOptions {
  progress: Progress;
  /** The name of the key that asked for it. By default it is the database role. */
  author?: string | undefined;
  /** The id of that key. Nothing is committed once it has been revoked. */
  keyId?: string | undefined;
  /**
   * As a rule all of it is one transaction. But a running node shares the embedded database's
   * only connection, so there each `write` is a transaction of its own: a slice.
   */
  isSliced?: boolean | undefined;
  /** Hears of each change of the stake, for a caller that may have to tell of this process's death. */
  onStake?: ((stake: Stake) => void) | undefined;
}

/** `db` is for reading, and `write` for changing the catalogue. */
export type Steps = { db: Db; write<T>(work: (tx: Db) => Promise<T>): Promise<T> };

/** An import, or the undoing of one. */
interface Work {
  readonly name: 'import' | 'undo';
  readonly dryRun?: boolean | undefined;
  /** Comes first in each transaction that writes. It gives the id of the import in the history. */
  enter?(tx: Db): Promise<string | undefined>;
  run(steps: Steps): Promise<unknown>;
}

const LOCK_NOT_AVAILABLE = '55P03';

/** Its errors say what was written. It is for the caller to wait until every node serves that. */
export async function runWork(database: Database, work: Work, options: RunOptions): Promise<void> {
  const { isSliced = false, onStake, keyId } = options;
  const nothing: Stake = {
    isWritten: false,
    sentence: `Nothing was ${work.name === 'undo' ? 'undone' : 'imported'}.`,
  };
  let stake = nothing;
  onStake?.(stake);

  function adviceAfter(importId: string | undefined): string {
    if (!isSliced) return `That was during the commit. Run the ${work.name} again, which is safe.`;
    if (work.name === 'undo') return 'Part of the import may have been undone. Undo it again to finish.';
    return `Part of the file may have been imported. Import it again to finish${importId ? `, or undo import ${importId}` : ''}.`;
  }

  function transact<T>(db: Db, step: (tx: Db) => Promise<T>): Promise<T> {
    const enclosed = async (tx: Db): Promise<T> => {
      if (!database.embedded) await takeTurn(tx);
      const importId = await work.enter?.(tx);
      if (work.dryRun) return rolledBack(tx, step);
      const result = await step(tx);
      if (keyId) await holdKey(tx, keyId);
      stake = { isWritten: true, sentence: adviceAfter(importId), importId };
      onStake?.(stake);
      return result;
    };
    return db.transaction(enclosed, { isolationLevel: 'read committed' });
  }

  await withConnection(database, async (db) => {
    try {
      if (isSliced) await work.run({ db, write: (step) => transact(db, step) });
      else await transact(db, (tx) => work.run({ db: tx, write: (step) => step(tx) }));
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

export function keyRevoked(): BreakwaterError {
  return new BreakwaterError('UNAUTHENTICATED', 'The key that asked for this has been revoked.');
}

/** Throws unless the key may still write. A revocation then waits for this transaction, so no commit follows its answer. */
export async function holdKey(tx: Db, id: string): Promise<void> {
  const mayWrite = and(eq(keys.id, BigInt(id)), ne(keys.role, 'READER'));
  const held = await tx.select({ id: keys.id }).from(keys).where(mayWrite).for('share');
  if (held.length === 0) throw keyRevoked();
}

export async function runUndo(database: Database, of: UndoTarget, options: RunOptions): Promise<UndoTotals> {
  const undo = new Undo(of, options.author);
  async function run({ write }: Steps): Promise<void> {
    for (let isDone = false; !isDone; options.progress('Undoing', undo.progress))
      isDone = await write((tx) => undo.step(tx, STEP_SHOPS[options.isSliced ? 'embedded' : 'server']));
  }
  await runWork(database, { name: 'undo', run }, options);
  return undo.totals;
}
