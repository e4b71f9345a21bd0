import type { RunQuery, ViewContent } from '../../cache/index.js';
import { categories } from '../../catalog/tables.js';
import { inBatches, runIndexing, type Steps } from '../steps.js';
import { sequence } from '../structures/lists.js';
import { type Find, type Words, WordsBuilder } from '../structures/words.js';
import type { Spelling } from '../text/query.js';
import { isUnspaced } from '../text/words.js';

/** The words of the categories' names. Shops are found by their categories' ids, so a new name changes no shop's words. */
export class CategoryNames {
  constructor(
    private readonly ids: readonly string[],
    private readonly words: Words | undefined,
  ) {}

  /** Whether a folded text begins one of their words. */
  hasWord(text: string): boolean {
    return (this.words?.withPiece(text, isUnspaced(text)).length ?? 0) > 0;
  }

  /** Visits each category that has a spelling, with the word in which it does. */
  eachFound(spelling: Spelling, typos: number, visit: (id: string, term: number, find: Find) => void): void {
    const finds: Find[] = [];
    this.words?.find(spelling, typos, finds);
    for (const find of finds) {
      const { terms, from, to, wholeTo, heads } = find;
      for (let term = from; term < Math.max(to, wholeTo); term++) {
        terms.eachRow(term, (row) => {
          if (heads.every((head) => terms.hasRow(head, row))) visit(this.ids[row] as string, term, find);
        });
      }
    }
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
  const builder = new WordsBuilder('categories');
  yield* inBatches(names.length, 256, (from, to) => {
    for (const name of names.slice(from, to)) {
      builder.add(name);
      builder.terms.endShop();
    }
  });
  return yield* builder.build(sequence(names.length));
}
