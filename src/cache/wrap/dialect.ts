import {
  aliasedTableColumn,
  type BuildRelationalQueryResult,
  type Column,
  getOperators,
  getOrderByOperators,
  getTableUniqueName,
  is,
  Placeholder,
  type Query,
  SQL,
  type TableRelationalConfig,
} from 'drizzle-orm';
import type { PgDialect } from 'drizzle-orm/pg-core';
import { LRUCache } from 'lru-cache';
import { MAX_HASHED_LENGTH } from '../keys.js';
import { Shape } from './shape.js';

const MAX_TEMPLATE_BYTES = 4_000_000;
const [OPERATORS, ORDERS] = [getOperators(), getOrderByOperators()];

type RelationalQuery = Parameters<PgDialect['buildRelationalQueryWithoutPK']>[0];
type Options = Record<string, unknown>;

/** What Drizzle has built for one shape. */
interface Template<Built> {
  readonly built: Built;
  readonly text: string;
  /** For each parameter, its place among the shape's values, or a value of Drizzle's own. */
  readonly params: readonly ({ place: number } | { value: unknown })[];
}

/** A statement whose text is known. Drizzle builds its parts only if it is put inside another. */
class Printed extends SQL {
  private built: SQL | undefined;

  constructor(
    private readonly query: Query,
    private readonly build: () => SQL,
  ) {
    super([]);
  }

  /** Undefined once it may have been changed. */
  get asPrinted(): Query | undefined {
    return this.built || Reflect.get(this, 'shouldInlineParams') ? undefined : this.query;
  }

  static {
    Object.defineProperty(Printed.prototype, 'queryChunks', {
      get(this: Printed) {
        this.built ??= this.build();
        return this.built.queryChunks;
      },
      // Drizzle's constructor assigns it.
      set() {},
    });
  }
}

/**
 * `dialect`, but building the SQL of each shape of read once. Building takes several times as long as
 * the rest of a memory hit. Drizzle still writes every text, and builds anew whatever has no known shape.
 */
export function rememberingDialect(dialect: PgDialect): PgDialect {
  const templates = new LRUCache<string, Template<unknown>>({
    maxSize: MAX_TEMPLATE_BYTES,
    sizeCalculation: ({ text }, key) => 20 * text.length + key.length,
  });
  const aliased = new Map<string, Record<string, Column>>();

  /** `build` makes something from options, and `sqlOf` finds the SQL in that. */
  function remembered<Given, Built>(
    prefix: string,
    options: Given,
    build: (options: Given) => Built,
    sqlOf: (built: Built) => SQL,
  ): { built: Built; sql: SQL } {
    const shape = new Shape(false);
    shape.ofOptions(options);
    if (!shape.isKnown || shape.key.length > MAX_HASHED_LENGTH) {
      const built = build(options);
      return { built, sql: sqlOf(built) };
    }
    const key = prefix + shape.key;
    let template = templates.get(key) as Template<Built> | undefined;
    if (!template) {
      const built = build(new Shape(true).ofOptions(options) as Given);
      const { sql: text, params } = dialect.sqlToQuery(sqlOf(built));
      template = {
        built,
        text,
        params: params.map((value) => (is(value, Placeholder) ? { place: Number(value.name) } : { value })),
      };
      templates.set(key, template);
    }
    const params = template.params.map((param) =>
      'place' in param ? shape.values[param.place] : param.value,
    );
    return {
      built: template.built,
      sql: new Printed({ sql: template.text, params }, () => sqlOf(build(options))),
    };
  }

  /** A relational query's options with their callbacks called, as Drizzle would call them. */
  function resolved(
    options: unknown,
    table: TableRelationalConfig | undefined,
    alias: string,
    query: RelationalQuery,
  ): unknown {
    if (typeof options !== 'object' || !options || !table) return options;
    const copy: Options = { ...options };
    if (typeof copy.where === 'function') copy.where = copy.where(columnsOf(table, alias), OPERATORS);
    if (typeof copy.orderBy === 'function') copy.orderBy = copy.orderBy(columnsOf(table, alias), ORDERS);
    if (!copy.with) return copy;
    const related: Options = { ...copy.with };
    for (const name in related) {
      const target = table.relations[name]?.referencedTable;
      const config = target && query.schema[query.tableNamesMap[getTableUniqueName(target)] ?? ''];
      related[name] = resolved(related[name], config, `${alias}_${name}`, query);
    }
    copy.with = related;
    return copy;
  }

  function columnsOf({ tsName, columns }: TableRelationalConfig, alias: string): Record<string, Column> {
    const key = `${tsName} ${alias}`;
    const known =
      aliased.get(key) ??
      Object.fromEntries(
        Object.entries(columns).map(([name, column]) => [name, aliasedTableColumn(column, alias)]),
      );
    aliased.set(key, known);
    return known;
  }

  return Object.assign(Object.create(dialect) as PgDialect, {
    sqlToQuery: (sql, source) =>
      (sql instanceof Printed && !source && sql.asPrinted) || dialect.sqlToQuery(sql, source),
    buildSelectQuery(config) {
      // A builder can be changed after it has been used as a subquery.
      const snapshot = { ...config, joins: config.joins?.slice(), setOperators: config.setOperators.slice() };
      return remembered(
        '',
        snapshot,
        (options) => dialect.buildSelectQuery(options),
        (sql) => sql,
      ).sql;
    },
    buildRelationalQueryWithoutPK(query) {
      const { built, sql } = remembered(
        query.tableAlias,
        resolved(
          query.queryConfig,
          query.tableConfig,
          query.tableAlias,
          query,
        ) as RelationalQuery['queryConfig'],
        (queryConfig) => dialect.buildRelationalQueryWithoutPK({ ...query, queryConfig }),
        (result: BuildRelationalQueryResult) => result.sql as SQL,
      );
      return { ...built, sql } as ReturnType<PgDialect['buildRelationalQueryWithoutPK']>;
    },
  } satisfies Partial<PgDialect>);
}
