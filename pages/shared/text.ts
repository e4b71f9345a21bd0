export function nameOf({ name }: { name?: string | null }): string {
  return name ?? 'Unnamed shop';
}

/** Such as "1 shop" and "1,200 shops". */
export function countOf(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;
}

/** Leaves out the parts that are missing, and repeats such as Berlin, Berlin. */
export function joined(parts: (string | null | undefined)[], separator = ', '): string {
  return [...new Set(parts)].filter(Boolean).join(separator);
}
