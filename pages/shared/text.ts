import { formats, words } from './language.js';

export function nameOf({ name }: { name?: string | null }): string {
  return name ?? words.unnamedShop;
}

/** As the reader's locale writes it. */
export function formatNumber(value: number): string {
  return value.toLocaleString(formats);
}

export function formatRating(rating: number): string {
  return rating.toLocaleString(formats, { minimumFractionDigits: 1, maximumFractionDigits: 1 });
}

/** Such as "1 shop" or "1,200 shops". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${formatNumber(count)} ${count === 1 ? one : many}`;
}

/** The same for shops, in the page's language. */
export function countedShops(count: number): string {
  if (count === 0) return words.noShops;
  return (count === 1 ? words.oneShop : words.manyShops)(formatNumber(count));
}

/** Leaves out the parts that are missing, and repeats such as Berlin, Berlin. */
export function joined(parts: (string | null | undefined)[], separator = ', '): string {
  return [...new Set(parts)].filter(Boolean).join(separator);
}
