import type { Meaning } from './dialect.js';
import { isNumeral, namesDays, type Token } from './tokens.js';

/** A place in a text's tokens. `isTagged` holds the text to OpenStreetMap's grammar. */
export class Cursor {
  at = 0;

  constructor(
    readonly tokens: readonly Token[],
    readonly isTagged: boolean,
  ) {}

  peek(ahead: number = 0): Token | undefined {
    return this.tokens[this.at + ahead];
  }

  is(ahead: number, ...meanings: (Meaning | undefined)[]): boolean {
    return meanings.includes(this.peek(ahead) as Meaning);
  }

  take(...meanings: Meaning[]): boolean {
    const isThere = this.is(0, ...meanings);
    if (isThere) this.at++;
    return isThere;
  }

  isAtDays(ahead: number = 0): boolean {
    return namesDays(this.peek(ahead)) || this.is(ahead, 'since');
  }

  isAtTime(ahead: number = 0): boolean {
    return isNumeral(this.peek(ahead)) || this.is(ahead, 'noon', 'midnight');
  }

  isAtHours(ahead: number = 0): boolean {
    return this.isAtTime(ahead) || this.is(ahead, 'closed', 'allDay');
  }
}
