import { expect, test } from 'vitest';
import { DocumentCache } from '../../src/graphql/document-cache.js';
import { range } from '../support/client.js';

test('documents that come once push out none, and one that comes again is kept', () => {
  const cache = new DocumentCache();
  const offer = (name) => cache.offer(name, {}, 10_000, name);
  offer('usual');
  for (const n of range(0, 2000)) offer(`once ${n}`);
  expect([cache.has('usual'), cache.has('once 1999')]).toEqual([true, false]);
  offer('once 1999');
  expect(cache.has('once 1999')).toBe(true);
});
