import { sql } from 'drizzle-orm';
import type { PgTransactionConfig } from 'drizzle-orm/pg-core';
import { type Db, rowsOf } from '../../db/database.js';
import { sqlState } from '../../db/errors.js';
import { observing } from '../../db/instance.js';
import { CHANGED_IN } from '../sql/conventions.js';
import { probesOf } from '../statements/probes.js';
import { applySettings, type LocalSettings } from './settings.js';

/** All that these change in a cached table, by a cascade or a trigger too, its triggers report. */
const SEEN_BY_TRIGGERS =
  /^[\s(]*(select|with|values|table|insert|update|delete|merge|truncate|set|show|lock|savepoint|release|explain)\b/i;
/** These change what statements mean, with no change to a table. */
const REDEFINES =
  /^((create\s+or\s+replace|alter|drop)\s+(view|function|routine|aggregate|operator|role|user|group)|grant|revoke)\b/i;
const IN_FAILED_TRANSACTION = '25P02';

/** The cache's calls that wait for the other nodes. */
export interface Settler {
  settle(): Promise<void>;
  purge(): Promise<void>;
}

/** One statement or transaction, which resolves only once no node can serve older data than it has left. */
export class Write {
  private needs: keyof Settler | undefined;

  constructor(
    private readonly db: Db,
    private readonly settings: LocalSettings,
    private readonly settler: Settler,
  ) {}

  statement<T>(text: string, send: (db: Db) => Promise<T>): Promise<T> {
    this.note(text);
    // Some statements refuse a transaction, such as `vacuum`. Those are settled whatever they do.
    const isBare = this.needs && Object.keys(this.settings).length === 0;
    return this.settled(isBare ? send(this.db) : this.inTransaction(send));
  }

  transaction<T>(
    work: (tx: Db) => Promise<T>,
    config: PgTransactionConfig | undefined,
    onStatement: (text: string) => void,
  ): Promise<T> {
    const observe = (text: string): void => {
      this.note(text);
      onStatement(text);
    };
    return this.settled(this.inTransaction((tx) => work(observing(tx, observe)), config));
  }

  private note(text: string): void {
    if (SEEN_BY_TRIGGERS.test(text) && !text.includes(';')) return;
    for (const { statement } of probesOf(text, [])) {
      if (REDEFINES.test(statement)) this.needs = 'purge';
      else if (!SEEN_BY_TRIGGERS.test(statement)) this.needs ??= 'settle';
    }
  }

  private inTransaction<T>(work: (tx: Db) => Promise<T>, config?: PgTransactionConfig): Promise<T> {
    return this.db.transaction(async (tx) => {
      await applySettings(tx, this.settings);
      const result = await work(tx);
      if (!this.needs && (await hasChangedCachedTable(tx))) this.needs = 'settle';
      return result;
    }, config);
  }

  /** Also after a failure, since a commit whose answer was lost may have happened. */
  private async settled<T>(work: Promise<T>): Promise<T> {
    try {
      return await work;
    } finally {
      // The write has its own outcome. Nodes find a redefinition by themselves too, only later.
      if (this.needs) await this.settler[this.needs]().catch(() => this.settler.settle());
    }
  }
}

/** Deferred triggers may write too, so they are run first. The commit comes next, and would have run them. */
async function hasChangedCachedTable(tx: Db): Promise<boolean> {
  try {
    // Each driver gives a list of results, and node-postgres has the rows of each in a property.
    const [, result] = await rowsOf<Mark[] | { rows: Mark[] }>(
      tx,
      sql.raw(`set constraints all immediate; select current_setting('${CHANGED_IN}', true) as mark`),
    );
    const [row] = Array.isArray(result) ? result : (result?.rows ?? []);
    return row === undefined || Boolean(row.mark);
  } catch (error) {
    if (sqlState(error) === IN_FAILED_TRANSACTION) return false;
    throw error;
  }
}

interface Mark {
  mark: string | null;
}
