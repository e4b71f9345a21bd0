function fold(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/\p{Diacritic}/gu, '')
    .toLowerCase()
    .trim();
}

/** The items whose name holds the text, ignoring case and accents. A name that is the text comes first. */
export function matching<Item extends { name: string }>(items: readonly Item[], text: string): Item[] {
  const wanted = fold(text);
  if (wanted === '') return [...items];
  const groups: Item[][] = [[], [], []];
  for (const item of items) {
    const name = fold(item.name);
    if (name.includes(wanted)) groups[name === wanted ? 0 : name.startsWith(wanted) ? 1 : 2]?.push(item);
  }
  return groups.flat();
}
