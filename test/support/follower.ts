import { readFileSync } from 'node:fs';

const [, RECIPE] = /```js\n(.*?)```/s.exec(readFileSync('docs/guide/change-feed.md', 'utf8'));
const { catchUp } = await import(`data:text/javascript,${encodeURIComponent(RECIPE)}`);

/** The guide's follower of the change feed, with its copy in memory. */
export class Follower {
  shops = new Map();
  /** Every id that it was told of. */
  mentioned = new Set();
  restarts = 0;
  private stored = null;

  constructor(public token) {}

  catchUp = (node) => catchUp(`${node.url}/graphql`, this.token, this);

  cursor = () => this.stored;

  apply(items, cursor) {
    for (const { shopId, shop } of items) {
      this.mentioned.add(shopId);
      if (shop) this.shops.set(shopId, shop);
      else this.shops.delete(shopId);
    }
    this.stored = cursor;
  }

  clear() {
    this.restarts++;
    this.shops.clear();
    this.stored = null;
  }
}

/** What a follower should have. */
export async function exactCopy(sql, seesHidden) {
  const rows = await sql`select id, name, version, (
      select coalesce(json_agg(json_build_object('name', c.name) order by place), '[]')
      from unnest(category_ids) with ordinality listed (id, place) join categories c using (id)
    ) as categories from shops where ${seesHidden} or not hidden`;
  return new Map(rows.map(({ id, ...shop }) => [id, shop]));
}
