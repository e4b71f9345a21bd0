import type { RunQuery, ViewContent } from '../../cache/index.js';
import { categories } from '../../catalog/tables.js';
import { inBatches, runIndexing, type Steps } from '../steps.js';
import { sequence } from '../structures/lists.js';
import { firstRow, leavesFor } from '../structures/masks.js';
import { type Words, WordsBuilder } from '../structures/words.js';
import { isUnspaced } from '../text/words.js';

/** The words of the categories' names. Shops are found by their categories' ids, so a new name changes no shop's words. */
export class CategoryNames {
  constructor(
    private readonly ids: readonly string[],
    private readonly words: Words | undefined,
  ) {}

  /** Those with a word that `typed` begins. */
  idsWithWord(typed: string, typos: number): string[] {
    const mask = new Int32Array(leavesFor(this.ids.length));
    this.words?.markBeginning(mask, typed, typos);
    const found: string[] = [];
    mask.forEach((bits, leaf) => {
      for (let rest = bits; rest !== 0; rest &= rest - 1)
        found.push(this.ids[firstRow(leaf, rest)] as string);
    });
    return found;
  }
}

/** There are few categories and they seldom change, so each change reads them all. */
export class CategoryIndex implements ViewContent {
  names = new CategoryNames([], undefined);

  constructor(private readonly run: RunQuery) {}

  applyRows(): Promise<void> {
    return this.applyTable();
  }

  async applyTable(): Promise<void> {
    const rows = await this.run((db) =>
      db.select({ id: categories.id, name: categories.name }).from(categories),
    );
    const words = await runIndexing(wordsIn(rows.map(({ name }) => name)));
    this.names = new CategoryNames(
      rows.map(({ id }) => String(id)),
      words,
    );
  }
}

function* wordsIn(names: string[]): Steps<Words> {
  const builder = new WordsBuilder(isUnspaced);
  yield* inBatches(names.length, 256, (from, to) => {
    for (const name of names.slice(from, to)) {
      builder.add(name);
      builder.terms.endShop();
    }
  });
  return yield* builder.build(sequence(names.length));
}
