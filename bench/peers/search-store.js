// The search peer's connections, and the two forms in which it keeps a shop in Redis.
import { Redis } from 'ioredis';
import postgres from 'postgres';

/** Statements are prepared. JIT and parallel workers would cost these short queries more than they save. */
export const connect = (planCacheMode) =>
  postgres(process.env.DATABASE_URL, {
    connection: {
      jit: 'off',
      max_parallel_workers_per_gather: 0,
      random_page_cost: 1.1,
      plan_cache_mode: planCacheMode,
    },
  });

export const sql = connect('force_generic_plan');
export const redis = new Redis(process.env.REDIS_URL, { enableAutoPipelining: true });

const SUMMARY = `'id', id::text, 'name', name, 'address', address, 'rating', rating,
  'location', json_build_object('latitude', latitude, 'longitude', longitude)`;

/** SQL for the JSON of just what a search shows, and of a whole shop with its categories. */
export const JSON_OF = {
  positions: `json_build_object(${SUMMARY})`,
  details: `json_build_object(${SUMMARY}, 'city', city, 'region', region, 'postalCode', postal_code,
    'country', country, 'phone', phone, 'website', website, 'reviewCount', review_count, 'avgPrice', avg_price,
    'categories', (
      select json_agg(json_build_object('id', c.id::text, 'name', c.name) order by array_position(category_ids, c.id))
      from categories c where c.id = any(category_ids)))`,
};

export const rowsOf = (pool, text, values) => pool.unsafe(text, values, { prepare: true }).values();

export const categories = new Map(
  (await sql`select id::text, name from categories`).map((category) => [category.id, category]),
);
