import type { SQL } from 'drizzle-orm';
import { fillPlaceholders } from 'drizzle-orm';
import type { PgDialect, PgTransactionConfig } from 'drizzle-orm/pg-core';
import type { Db } from '../../db/database.js';
import {
  dialectOf,
  type Preparation,
  type Prepared,
  resultOf,
  type Statement,
  sessionOf,
} from '../../db/instance.js';
import { spoilRecording } from '../read/recording.js';
import { Bypass } from './bypass.js';
import { type Caller, MAY_BE_A_READ, type Reader, type Rows } from './reader.js';
import { withSettings } from './settings.js';
import { type Settler, Write } from './writes.js';

const BUILT_WRITE = /^(insert|update|delete) /;
const IN_TRANSACTION = new Bypass('transaction');
const RAW = new Bypass('raw');

/** What the sessions of one instance and one list of tables share. */
export interface SessionParts {
  /** The application's instance, on its own connections. */
  readonly plain: Db;
  readonly dialect: PgDialect;
  readonly settler: Settler;
  onBypass(bypass: Bypass, text: string): void;
}

/** Takes the place of a Drizzle session, through which an instance sends all its statements. */
export class WrappedSession {
  constructor(
    readonly parts: SessionParts,
    private readonly reader: Reader,
    readonly caller: Caller,
  ) {}

  prepareQuery(...preparation: Preparation): Prepared {
    return new WrappedStatement(this, preparation);
  }

  execute(query: SQL): Promise<unknown> {
    return this.prepareRaw(query).execute();
  }

  all(query: SQL): Promise<unknown> {
    return this.prepareRaw(query).all();
  }

  count(query: SQL): Promise<unknown> {
    const statement = dialectOf(this.parts.plain).sqlToQuery(query);
    return this.prepareQuery(statement, undefined, undefined, true, ([row]) => Number(row?.[0])).execute();
  }

  transaction<T>(work: (tx: Db) => Promise<T>, config?: PgTransactionConfig): Promise<T> {
    return this.write().transaction(work, config, (text) => {
      if (MAY_BE_A_READ.test(text)) this.parts.onBypass(IN_TRANSACTION, text);
    });
  }

  read(statement: Statement): ReturnType<Reader['read']> {
    return this.reader.read(statement, this.caller);
  }

  /** Sends a statement on the application's own connections. */
  async send<T>(text: string, bypass: Bypass | undefined, work: (db: Db) => Promise<T>): Promise<T> {
    spoilRecording();
    const isHarmless = bypass === RAW ? await this.reader.isHarmless(text) : bypass?.isHarmless;
    if (bypass) this.parts.onBypass(bypass, text);
    return isHarmless
      ? withSettings(this.parts.plain, this.caller.settings, work)
      : this.write().statement(text, work);
  }

  private write(): Write {
    spoilRecording();
    return new Write(this.parts.plain, this.caller.settings, this.parts.settler);
  }

  private prepareRaw(query: SQL): Prepared {
    return this.prepareQuery(dialectOf(this.parts.plain).sqlToQuery(query), undefined, undefined, false);
  }
}

/** Takes the place of a statement that Drizzle has prepared. */
class WrappedStatement implements Prepared {
  joinsNotNullableMap: Record<string, boolean> | undefined;

  constructor(
    private readonly session: WrappedSession,
    private readonly preparation: Preparation,
  ) {}

  async execute(values: Record<string, unknown> = {}): Promise<unknown> {
    const [{ sql, params }, fields, , , mapRows] = this.preparation;
    if (!(fields || mapRows) || BUILT_WRITE.test(sql)) return this.sendRaw('execute', values);
    const read = this.session.read({ sql, params: fillPlaceholders(params, values) });
    const rows: Rows | Bypass = read instanceof Promise ? await read : read;
    if (rows instanceof Bypass) return this.session.send(sql, rows, (db) => this.on(db).execute(values));
    return resultOf(rows, this.preparation, this.joinsNotNullableMap);
  }

  all(values: Record<string, unknown> = {}): Promise<unknown> {
    return this.sendRaw('all', values);
  }

  getQuery(): Statement {
    return this.preparation[0];
  }

  mapResult(result: unknown): unknown {
    return result;
  }

  /** Only Neon's driver has a use for one. */
  setToken(): this {
    return this;
  }

  /** The result is the driver's own object, which is not cached. */
  private sendRaw(method: 'execute' | 'all', values: Record<string, unknown>): Promise<unknown> {
    const [{ sql }] = this.preparation;
    return this.session.send(sql, MAY_BE_A_READ.test(sql) ? RAW : undefined, (db) =>
      this.on(db)[method](values),
    );
  }

  private on(db: Db): Prepared {
    const prepared = sessionOf(db).prepareQuery(...this.preparation);
    prepared.joinsNotNullableMap = this.joinsNotNullableMap;
    return prepared;
  }
}
