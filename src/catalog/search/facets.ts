import { type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import { rowsOf } from '../../db/database.js';
import { LAYERS, type Layer, type LayeredLeaf, type Spelling, type Town } from '../cells/layers.js';
import { AllMatches, type Matcher, type Rows } from '../cells/matcher.js';
import { EFFORTS } from '../cells/walk.js';
import { shops } from '../tables.js';
import type { Filter } from './filter.js';
import type { Question } from './question.js';

export const MAX_FACET_VALUES = 5000;

type Add = (written: string, folded: string, count: number) => void;

interface FacetDeclaration {
  readonly column: PgColumn;
  /** The distinct texts in a value of the column, which is named `stored`. */
  readonly values: SQL;
  readonly layer?: Layer;
  countIn(leaf: LayeredLeaf, rows: Rows, add: Add): void;
}

function townPart(part: keyof Town): FacetDeclaration {
  return {
    column: shops[part],
    values: sql`select stored`,
    layer: LAYERS.town,
    countIn: (leaf, rows, add) =>
      leaf.get(LAYERS.town).count(rows, (town, count) => add(town[part].written, town[part].folded, count)),
  };
}

/** One for each field of the schema's `Facets`. */
export const FACETS = {
  categories: {
    column: shops.categoryIds,
    values: sql`select distinct unnest(stored)::text`,
    countIn({ leaf }, rows, add) {
      const matches = rows && new Uint8Array(leaf.count);
      if (matches) for (const row of rows) matches[row] = 1;
      leaf.categoryIds.forEach((id, index) => {
        const count = leaf.countInCategoryAt(index, matches);
        if (count > 0) add(id, id, count);
      });
    },
  },
  cities: townPart('city'),
  regions: townPart('region'),
  countries: townPart('country'),
} satisfies Record<string, FacetDeclaration>;

export type FacetName = keyof typeof FACETS;

/** Largest first. Spellings that fold alike count as one value, as they do for a filter, under the commonest. */
export type ValueCounts = [value: string, count: number][];

/** Of a group of spellings, each with its `count`. */
export function commonest(column: string): SQL {
  return sql.raw(`(array_agg(${column} order by count desc, ${column} collate "C"))[1]`);
}

export const FACET: Question<{ filter: Filter; facet: FacetName }, ValueCounts> = {
  name: 'facet',
  reads: ({ facet }) => [FACETS[facet].column],
  isEmpty: (counts) => counts.length === 0,

  inCells({ facet }, matcher) {
    if (!matcher.limitsArea) return undefined;
    const visitor = new FacetCounter(matcher, FACETS[facet]);
    return { visitor, effort: EFFORTS.heavy, answer: () => visitor.counts() };
  },

  async inSql(db, { facet }, candidates) {
    const matches = await candidates.decide(db);
    const { column, values } = FACETS[facet];
    const rows = await rowsOf<{ value: string; count: number }>(
      db,
      sql`select ${commonest('written')} as value, sum(count)::int as count from (
          select written, breakwater.fold_text(written) collate "C" as folded, sum(count) as count
          from (select ${column} as stored, count(*) from ${matches.rows} group by 1) found, lateral (${values}) listed (written)
          group by written
        ) spellings where folded <> '' group by folded order by 2 desc, folded limit ${MAX_FACET_VALUES}`,
    );
    return rows.map(({ value, count }) => [value, count]);
  },
};

interface Tally extends Spelling {
  count: number;
}

class FacetCounter extends AllMatches {
  private readonly bySpelling = new Map<string, Tally>();

  constructor(
    matcher: Matcher,
    private readonly facet: FacetDeclaration,
  ) {
    super(matcher, facet.layer);
  }

  counts(): ValueCounts {
    const values = new Map<string, { commonest: Tally; count: number }>();
    for (const tally of this.bySpelling.values()) {
      const value = values.get(tally.folded);
      if (value) {
        const lead = tally.count - value.commonest.count;
        if (lead > 0 || (lead === 0 && tally.written < value.commonest.written)) value.commonest = tally;
        value.count += tally.count;
      } else if (tally.folded !== '') values.set(tally.folded, { commonest: tally, count: tally.count });
    }
    return [...values.values()]
      .sort((a, b) => b.count - a.count || (a.commonest.folded < b.commonest.folded ? -1 : 1))
      .slice(0, MAX_FACET_VALUES)
      .map(({ commonest, count }) => [commonest.written, count]);
  }

  protected add(leaf: LayeredLeaf, rows: Rows): number {
    this.facet.countIn(leaf, rows, this.tally);
    return rows?.length ?? 0;
  }

  private readonly tally: Add = (written, folded, count) => {
    const known = this.bySpelling.get(written);
    if (known) known.count += count;
    else this.bySpelling.set(written, { written, folded, count });
  };
}
