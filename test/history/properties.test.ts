import { expect, test } from 'vitest';
import { range } from '../support/client.js';
import { seeded } from '../support/random.js';
import { importer } from '../transfer/importer.js';
import { staffOf } from './history.js';

const { stack, sql, load } = await importer();
const node = await stack.addNode();
const staff = staffOf(node);

/** The shops by id, each with the fields that have a value. It is read without the code that history uses. */
async function catalog() {
  const rows =
    await sql`select id, name, phone, rating, hidden, attributes, source, external_id as "externalId", category_ids as "categoryIds",
    case when latitude is not null then json_build_object('latitude', latitude, 'longitude', longitude) end as location from shops`;
  return Object.fromEntries(rows.map(({ id, ...fields }) => [id, filled(fields)]));
}

const filled = (fields) =>
  Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== null && value !== false && value.length !== 0),
  );

function randomWrites({ pick, below, chance, next }) {
  const word = () => pick(['Anchor', "O'Neill", '火锅', 'a"b\\c']);
  const input = () => {
    const all = {
      name: word(),
      phone: pick([null, '1', '2']),
      rating: pick([null, 0, next() * 5]),
      hidden: chance(0.5),
      location: pick([null, { latitude: 1, longitude: below(2) }, { latitude: next(), longitude: 0 }]),
      attributes: pick([null, {}, { a: null }, { a: [next(), { b: word() }] }]),
      categoryIds: pick([[], ['1'], ['2', '1']]),
    };
    return Object.fromEntries(Object.entries(all).filter(() => chance(0.4)));
  };
  const file = () =>
    [
      'id,name,phone',
      ...range(0, 5)
        .filter((n) => n === 0 || chance(0.7))
        .map((n) => `${n},Shop ${below(2)},${below(2)}`),
    ].join('\n');
  let jumps = 0;
  const freshId = () => 1000 * ++jumps;
  const create = () => staff.create({ name: word(), ...input() });
  const edit = (id) => staff.update(id, input());
  return [
    create,
    create,
    edit,
    edit,
    (id) => staff.delete(id),
    (_, ids) =>
      node.must(
        'mutation ($ids: [ID!]!, $input: UpdateShopInput!) { updateShops(ids: $ids, input: $input) { id } }',
        { ids, input: input() },
      ),
    () => sql`update shops set phone = ${word()} where id % 2 = ${below(2)}`,
    (id) => sql`update shops set id = ${freshId()} where id = ${id}`,
    (id) =>
      sql`insert into shops (id, name) values (${id}, ${word()}), (${freshId()}, null) on conflict (id) do update set name = excluded.name`,
    (id) => (chance(0.2) ? sql`truncate shops cascade` : sql`delete from shops where id = ${id}`),
    () => load(file(), { source: 'shops', prune: chance(0.5), force: true, restore: chance(0.5) }),
    async () =>
      staff.revert(
        (await sql`select id from breakwater.revisions order by id desc limit 1 offset ${below(8)}`)[0] ?? {
          id: 1,
        },
      ),
  ];
}

test.for([1, 2])(
  'replaying and reverting revisions pass through every state that there was: seed %i',
  async (seed) => {
    const random = seeded(seed);
    const writes = randomWrites(random);
    await sql.unsafe(
      "truncate breakwater.revisions; insert into categories (name) values ('Cafés'), ('Bars')",
    );
    /** By the id of the last revision of each write. */
    const states = new Map();
    for (let step = 0, now = {}; step < 50; step++) {
      const ids = Object.keys(now);
      await (ids.length > 0 ? random.pick(writes) : writes[0])(random.pick(ids), ids);
      const [{ last }] = await sql`select max(id) as last from breakwater.revisions`;
      now = await catalog();
      expect(now).toEqual(states.get(last) ?? now);
      states.set(last, now);
    }

    const revisions = await staff.revisions();
    expect(new Set(revisions.map(({ kind }) => kind)).size).toBe(3);
    const replayed = {};
    for (const { id, shopId, kind, changes } of revisions.toReversed()) {
      const side = (index) =>
        Object.fromEntries(Object.entries(changes).map(([field, pair]) => [field, pair[index]]));
      expect(shopId in replayed).toBe(kind !== 'CREATED');
      expect(filled({ ...replayed[shopId], ...side(0) })).toEqual(replayed[shopId] ?? {});
      if (kind === 'UPDATED')
        for (const [before, after] of Object.values(changes)) expect(after).not.toEqual(before);
      replayed[shopId] = filled({ ...replayed[shopId], ...side(1) });
      if (kind === 'DELETED') {
        expect(replayed[shopId]).toEqual({});
        delete replayed[shopId];
      }
      if (states.has(id)) expect(replayed).toEqual(states.get(id));
    }

    for (const revision of revisions) {
      if (states.has(revision.id)) expect(await catalog()).toEqual(states.get(revision.id));
      expect((await staff.revert(revision))?.message).toBeUndefined();
    }
    expect(await catalog()).toEqual({});
  },
);
