import type { Changes, Receipt } from '../cache/index.js';
import { shopTracking } from '../catalog/tracking.js';
import type { Question, Questions } from '../search/watch/questions.js';

const BYTES_PER_KEY = 100;
const BYTES_PER_QUESTION = 1000;

/** All that can change one answer. */
export interface Interests {
  /** The answer reflects every change to `keys` up to this one. */
  readonly stamp: number;
  readonly keys: readonly string[];
  readonly questions: readonly Question[];
}

/**
 * A receipt depends on every shop, once for each look at the index. If each look has left a question, the
 * questions take that key's place. So a way of searching that leaves none is slow, and still right.
 */
export function interestsOf(
  receipt: Receipt,
  questions: Questions,
  stamp: number,
  { anyChangeKey, rowKey }: Changes['keys'],
): Interests {
  const anyShop = anyChangeKey(shopTracking.name);
  const keys = new Set(receipt.keys);
  const isNarrowed = receipt.keys.filter((key) => key === anyShop).length === questions.all.length;
  if (isNarrowed) {
    keys.delete(anyShop);
    for (const id of questions.shopIds) keys.add(rowKey(shopTracking.name, id));
  }
  return { stamp, keys: [...keys], questions: isNarrowed ? questions.all : [] };
}

/** Roughly the memory that watching them takes. */
export function bytesOf({ keys, questions }: Interests): number {
  return keys.length * BYTES_PER_KEY + questions.length * BYTES_PER_QUESTION;
}
