import type { Filter } from './filters.js';
import type { Segment } from './index/segment.js';
import type { Ranking } from './structures/ranking.js';

interface OrderDeclaration {
  /** The filter without which it means nothing. */
  readonly needs?: keyof Filter;
  /** Absent where the order depends on that filter. */
  readonly rankingIn?: (segment: Segment) => Ranking;
}

const orders = {
  ID_ASC: { rankingIn: ({ ascending }) => ascending.id },
  RELEVANCE: { needs: 'query' },
  DISTANCE_ASC: { needs: 'near' },
  RATING_DESC: { rankingIn: ({ descending }) => descending.rating },
  REVIEWS_DESC: { rankingIn: ({ descending }) => descending.reviews },
  PRICE_ASC: { rankingIn: ({ ascending }) => ascending.price },
  PRICE_DESC: { rankingIn: ({ descending }) => descending.price },
  NAME_ASC: { rankingIn: ({ ascending }) => ascending.name },
} satisfies Record<string, OrderDeclaration>;

export type Order = keyof typeof orders;

/** One for each value of the schema's `ShopOrder`. */
export const ORDERS: Readonly<Record<Order, OrderDeclaration>> = orders;
