import { bigint, pgTable, text, timestamp } from 'drizzle-orm/pg-core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BloomFilter, hashLoaded } from '../../src/cache/bloom/bloom-filter.js';
import { Floors } from '../../src/cache/freshness/floors.js';
import { HotKeys } from '../../src/cache/read/hot-keys.js';
import { RowStore } from '../../src/cache/read/row-store.js';
import { packedCodec } from '../../src/cache/tables/packed-row.js';
import { opaqueIds } from '../../src/graphql/public-ids.js';
import { range } from '../support/client.js';

await hashLoaded;

const SEEDED = { seed: 1 };

test("a floor is never below its key's last change, however small the map", () => {
  const rows = ['a', 'b'].flatMap((table) => range(0, 8).map((id) => `${table}:${id}`));
  const anyKey = fc.oneof(
    { arbitrary: fc.constantFrom(...rows), weight: 20 },
    fc.constantFrom('a', 'b', '*'),
  );
  const changes = fc.array(fc.array(anyKey, { maxLength: 4 }), { size: 'medium' });
  const property = fc.property(changes, fc.integer({ min: 1, max: 1500 }), (log, maxBytes) => {
    const floors = new Floors(maxBytes);
    const lastChange = new Map(rows.map((key) => [key, 0]));
    log.forEach((keys, index) => {
      floors.apply(index + 1, keys);
      for (const key of rows)
        if ([key, key[0], '*'].some((each) => keys.includes(each))) lastChange.set(key, index + 1);
      for (const [key, stamp] of lastChange)
        expect(floors.of(key[0], key) >= stamp && floors.of(key[0], key) <= floors.applied).toBe(true);
    });
    for (const stamp of range(0, log.length)) {
      const changed = rows.filter((key) => key[0] === 'a' && lastChange.get(key) > stamp);
      const told = floors.keysChangedAfter('a', stamp)?.filter((key) => key.startsWith('a:'));
      expect(told?.sort() ?? changed).toEqual(changed);
    }
  });
  fc.assert(property, SEEDED);
});

test("forgetting one table's keys leaves the floors of the others", () => {
  const floors = new Floors(1000);
  floors.apply(
    1,
    range(0, 100).map((id) => `a:${id}`),
  );
  expect([floors.of('a', 'a:unchanged'), floors.of('b', 'b:1')]).toEqual([1, 0]);
});

test('a store of rows gives back the last value of an id or nothing, keeps what is often read, and changes no row that it gave', () => {
  const table = pgTable('t', { text: text('text') });
  const { toJson, fromJson, packing } = packedCodec(table);
  const entryOf = (text, stamp) => ({
    value: text && fromJson(toJson({ text })),
    stamp,
    expiresAt: 2 * stamp,
  });
  const length = fc.oneof({ arbitrary: fc.integer({ min: 1, max: 300 }), weight: 50 }, fc.constant(1900));
  const steps = fc.array(fc.tuple(fc.boolean(), fc.nat(200), fc.option(length)), {
    minLength: 600,
    maxLength: 900,
  });
  const property = fc.property(steps, fc.integer({ min: 8000, max: 30_000 }), (steps, maxBytes) => {
    const store = new RowStore({ name: 'row' }, packing, maxBytes, () => {
      while (store.bytes > maxBytes) store.dropOldest();
    });
    const [model, given] = [new Map(), []];
    let hotMisses = 0;
    for (const [stamp, [isRead, n, length]] of steps.entries()) {
      const id = String(n);
      if (!isRead) {
        model.set(id, [length && `é${stamp}`.padEnd(length), stamp, 2 * stamp]);
        store.set(id, entryOf(model.get(id)[0], stamp));
      }
      const found = store.get(id);
      if (found || !isRead) given.push([found, model.get(id)]);
      if (!store.get('hot') && ++hotMisses) store.set('hot', entryOf('kept', 0));
    }
    expect(given.map(([{ value, stamp, expiresAt }]) => [value?.text ?? null, stamp, expiresAt])).toEqual(
      given.map(([, expected]) => expected),
    );
    // The oldest block is dropped once before anything is saved from it.
    if (maxBytes > 20_000) expect(hotMisses).toBeLessThanOrEqual(2);
    const ids = [...store.keys()];
    expect([store.size, new Set(ids).size, ids.filter((id) => store.has(id)).length]).toEqual(
      Array(3).fill(ids.length),
    );
    expect(store.bytes).toBeLessThanOrEqual(maxBytes);
  });
  fc.assert(property, { ...SEEDED, numRuns: 30 });
});

test('a packed row has the values of the row that it was made from, whatever their length', () => {
  const table = pgTable('t', {
    id: bigint('id', { mode: 'bigint' }),
    a: text('a'),
    at: timestamp('at'),
    list: text('list').array(),
    b: text('b'),
  });
  const codec = packedCodec(table);
  const anyText = fc.option(
    fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('\t', 'null', '', '火'.repeat(22_000))),
  );
  const rows = fc.record({
    id: fc.bigInt(),
    a: anyText,
    at: fc.option(fc.date({ noInvalidDate: true })),
    list: fc.array(anyText),
    b: anyText,
  });
  const property = fc.property(rows, (row) => {
    const packed = codec.fromJson(codec.toJson(row));
    for (const [name, value] of Object.entries(row)) expect(packed[name]).toEqual(value);
  });
  fc.assert(property, SEEDED);
});

test('the Bloom filter never calls a key it was given absent', () => {
  const property = fc.property(
    fc.array(fc.string({ unit: 'grapheme' })),
    fc.constantFrom(0.5, 0.01, 0.000_001),
    (keys, rate) => {
      const filter = BloomFilter.sizedFor(0, rate);
      for (const key of keys) filter.add(key);
      expect(keys.filter((key) => !filter.mayHold(key))).toEqual([]);
    },
  );
  fc.assert(property, SEEDED);
});

test.each([0.03, 0.01, 0.001])('the Bloom filter keeps to an error rate of %d', (rate) => {
  const filter = BloomFilter.sizedFor(100_000, rate);
  for (const id of range(0, 100_000)) filter.add(`shop:${id}`);
  const measured = range(100_000, 100_000).filter((id) => filter.mayHold(`shop:${id}`)).length / 100_000;
  expect(measured).toBeLessThan(rate);
  expect(measured).toBeGreaterThan(rate / 4);
});

test('a hot key is found among a flood of keys that are each read once', () => {
  const hotKeys = new HotKeys();
  for (const second of range(0, 3)) {
    for (const n of range(second * 200_000, 200_000))
      hotKeys.record(n % 20 === 0 ? 'shop:1' : `shop:cold${n}`);
    hotKeys.tick();
  }
  expect(hotKeys.list().map(({ key }) => key)).toEqual(['shop:1']);
});

test('an opaque id decodes to its id, and under another secret or kind to nothing', () => {
  const [ours, theirs] = [opaqueIds('one secret'), opaqueIds('another secret')];
  const property = fc.property(fc.bigInt({ min: 1n, max: 2n ** 63n - 1n }), (id) => {
    const encoded = ours.encode('shop', id);
    expect(ours.decode('shop', encoded)).toBe(String(id));
    expect(() => ours.decode('category', encoded)).toThrow('is not the id');
    expect(() => theirs.decode('shop', encoded)).toThrow('is not the id');
  });
  fc.assert(property, SEEDED);
});
