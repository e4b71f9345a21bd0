import { SAME_WORDS } from './vocabulary.js';

const MAX_SPELLINGS = 8;
const UMLAUTS: Record<string, string> = { ae: 'ä', oe: 'ö', ue: 'ü', ä: 'ae', ö: 'oe', ü: 'ue' };
const HAS_UMLAUT = /[äöüø]|[aou]\u0308/i;
const CITY = '市';

const groupOf = new Map(SAME_WORDS.flatMap((group) => group.map((word) => [word, group])));
const REPLACEABLE = new RegExp(
  `((?<![^\\s.-])(?:${[...groupOf.keys()].join('|')})(?=[\\s.-]|$)|${Object.keys(UMLAUTS).join('|')})`,
);

export interface Spelling {
  text: string;
  /** Keys have no accents, so without this "blue" would find Blumenau. */
  needsUmlaut: boolean;
}

/** The ways in which the name of a place may be written, beginning with the way it was typed. */
export function spellingsOf(typed: string, isWhole: boolean): Spelling[] {
  const text = typed.trim().toLowerCase();
  let spellings: Spelling[] = [{ text: '', needsUmlaut: false }];
  // Every second piece is one that can be replaced.
  text.split(REPLACEABLE).forEach((piece, at, pieces) => {
    const mayGoOn = !isWhole && at === pieces.length - 2 && pieces[at + 1] === '';
    const words = mayGoOn ? [] : (groupOf.get(piece) ?? []).filter((word) => word !== piece);
    const others = at % 2 === 0 ? [] : UMLAUTS[piece] ? [UMLAUTS[piece]] : words;
    spellings = [piece, ...others]
      .flatMap((choice) =>
        spellings.map(({ text, needsUmlaut }) => ({
          text: text + choice,
          needsUmlaut: needsUmlaut || (choice !== piece && HAS_UMLAUT.test(choice)),
        })),
      )
      .slice(0, MAX_SPELLINGS);
  });
  if (/^\p{Script=Han}{2,}$/u.test(text)) {
    const isCity = text.length > 2 && text.endsWith(CITY);
    spellings.push({ text: isCity ? text.slice(0, -1) : text + CITY, needsUmlaut: false });
  }
  return spellings;
}

export function maySpell({ needsUmlaut }: Spelling, name: string): boolean {
  return !needsUmlaut || HAS_UMLAUT.test(name);
}
