// What a file's headers say about hours, such as "Monday hours", "tue_close_2" or "Closed on".
import { type Days, EVERY_DAY, isOneDay, WEEKDAYS } from '../days.js';
import type { Dialect } from '../dialect.js';
import { WRITTEN } from '../dialects.js';
import { isWhen, simplify } from '../tokens.js';

/** A column's keys, from the record down. */
export type Path = readonly string[];

/** What a cell holds. `isClosed` is a flag for its day, and `openDays` and `closedDays` list days. */
export type Role = 'hours' | 'opening' | 'closing' | 'isClosed' | 'openDays' | 'closedDays';

export interface Header {
  readonly role: Role;
  /** As a text of hours would name them, or empty if the column is not for some days. */
  readonly days: string;
  /** Monday is 0, and other days follow Sunday. */
  readonly order: number;
  /** Tells a day's second opening from its first. */
  readonly shift: string;
  /** "Closed" in its language. */
  readonly closed: string;
}

export const DAY_NAMES = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];

const ROLES: [Role, RegExp][] = [
  [
    'closedDays',
    /^(clos(ed|ing)days?|days?(closed|off)|closedon|(weekly)?offdays?|weeklyoff|ruhetage?|公休日?|定休日|休息日)$/,
  ],
  ['openDays', /^(open(ing)?days|days(open)?|workingdays|営業日|營業日)$/],
  ['isClosed', /^(is)?closed$/],
  [
    'closing',
    /^(close|closes|closing|end|ends|to|until|bis|cierre|hasta|fermeture|打烊|结束|結束|関店|閉店)$/,
  ],
  ['opening', /^(open|opens|opening|start|starts|from|von|apertura|desde|ouverture|开门|開店|开始|開始)$/],
  ['hours', /^$/],
];
const SPARE =
  /^(hours?|hrs|times?|at|business|store|shop|trading|operating|regular|attributes|properties|horario|hora|horaires?|heure|de|d|offnungszeiten|uhr|public|bank)$/;
const SHIFT = /^(\d|am|pm|morning|afternoon|evening|lunch|dinner)$/;
const ENGLISH = WRITTEN[0] as Dialect;

function wordsOf(path: Path): string[] {
  const spaced = path
    .join(' ')
    .slice(0, 200)
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  const parted = simplify(spaced)
    .replace(/[营營][业業](?!日)|時間|时间/g, ' ')
    .replace(/(day|open|opening|close|closing)(?=open|clos|time|hour)/g, '$1 ');
  return parted.match(/\p{L}+|\d+/gu) ?? [];
}

function daysCalled(word: string, dialect: Dialect): Days | 'holidays' | undefined {
  const meaning = /^[a-z]$/.test(word) ? undefined : dialect.meanings.get(word);
  if (typeof meaning === 'number') return meaning === EVERY_DAY ? undefined : meaning;
  return isWhen(meaning) && meaning[0]?.holiday === '' ? 'holidays' : undefined;
}

function readHeader(path: Path): Header | undefined {
  const words = wordsOf(path);
  // Two letters are a day only in English, since "Do" and "Ma" differ between the others.
  const dialect = WRITTEN.find((each) =>
    words.some((word) => (each === ENGLISH || !/^[a-z]{2}$/.test(word)) && daysCalled(word, each)),
  );
  const dayWords = dialect ? words.filter((word) => daysCalled(word, dialect)) : [];
  const isRange = dayWords.length === 2 && !/[&+,/]|\band\b/i.test(path.join());
  const isTo = (word: string, at: number): boolean =>
    isRange && words[at + 1] === dayWords[1] && /^(to|thru)$/.test(word);
  const own = words.filter((word, at) => !dayWords.includes(word) && !isTo(word, at));
  const rest = own.filter((word) => !SPARE.test(word) && !SHIFT.test(word)).join('');
  // The first word of "opening_hours.monday.close" says nothing.
  const core = rest.replace(/^opening(?=open|clos|from|to)/, '');
  const role = ROLES.find(([, names]) => names.test(core))?.[0];
  if (!role) return undefined;

  const named = dayWords.map((word) => daysCalled(word, dialect as Dialect));
  const [first] = named;
  const names = dayWords.map(
    (word, at) => (dialect === ENGLISH && DAY_NAMES[WEEKDAYS.indexOf(named[at] as Days)]) || word,
  );
  const language = dialect ?? WRITTEN.find(({ meanings }) => meanings.get(core) === 'closed') ?? ENGLISH;
  return {
    role,
    days: role === 'closedDays' ? '' : names.join(isRange && isOneDay(first as Days) ? '-' : ' & '),
    order: typeof first === 'number' ? WEEKDAYS.findIndex((day) => day & first) : WEEKDAYS.length,
    shift: own.filter((word) => SHIFT.test(word) && word !== '1').join(),
    closed: [...language.meanings].find(([, meaning]) => meaning === 'closed')?.[0] as string,
  };
}

/** Each record of a file asks again. */
function oncePerPath<Value>(read: (path: Path) => Value): (path: Path) => Value {
  const known = new WeakMap<Path, Value>();
  return (path) => {
    if (!known.has(path)) known.set(path, read(path));
    return known.get(path) as Value;
  };
}

export const headerOf = oncePerPath(readHeader);

/** Lower case, and only its letters and digits. */
export const plainKeyOf = oncePerPath((path) => wordsOf(path).join(''));
