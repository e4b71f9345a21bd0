import { simplify } from './tokens.js';

export const STATUSES = ['OPERATING', 'COMING_SOON', 'TEMPORARILY_CLOSED', 'PERMANENTLY_CLOSED'] as const;
export type Status = (typeof STATUSES)[number];

/** What files call each. The first that fits holds, so that "closed, reopens in May" is not taken for open. */
const WORDS: [Status, RegExp][] = [
  [
    'TEMPORARILY_CLOSED',
    /\btemp\b|tempora\w+ (clos|shut|cerr|ferm|chius|fech)|(clos|cerr|ferm|chius|fech)\w+ tempora|vorubergehend|tijdelijk|refurb|refit|remodel|renovat|re ?open(s|ing)|further notice|closed (until|till|for (the )?(season|winter|summer))|^suspend|暂停|暫停|休業/,
  ],
  [
    'COMING_SOON',
    /(coming|open\w*) soon|future opening|not yet open|pre ?open|under construction|^(planned|planning|opens|opening)\b|proxima(mente| apertura)|prochainement|demnachst|binnenkort|即将|即將|近日/,
  ],
  [
    'PERMANENTLY_CLOSED',
    /permanent\w* clos|^(perm |store )?(closed|shut|ceased)\b(?! (now|today))|^(inactive|defunct|out of business)$|^(dauerhaft )?geschlossen|^(definitivement )?ferme|^cerrad|^chius|^fechad|gesloten$|歇业|歇業|停业|閉店|閉業|廃業/,
  ],
  [
    'OPERATING',
    /^(operating|operational|open|opened|re ?opened|open for business|active|trading|live|geoffnet|ouvert|abiert[oa]|activ[oa]|aperto|aberto|geopend|正常|营业中?|營業中?|営業中)$/,
  ],
];

/** Undefined for words that say nothing of it, such as "Verified". */
export function statusCalled(words: string): Status | undefined {
  const text = simplify(words.slice(0, 200)).replace(/[_.\s-]+/g, ' ');
  return WORDS.find(([, pattern]) => pattern.test(text))?.[0];
}
