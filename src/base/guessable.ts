/** Sixteen random hex digits are 64 bits, far more than can be tried over a network. */
const MIN_UNPREDICTABLE = 16;

const STOCK_WORDS =
  /breakwater|admin(istrator)?|token|secret|passw(or)?d|change|replace|example|default|prod(uction)?|test|please|super|secure|random|string|your|this|here|long|very/g;
const SEQUENCES = '01234567890 abcdefghijklmnopqrstuvwxyz qwertyuiop asdfghjkl zxcvbnm';
const BOTH_WAYS = `${SEQUENCES} ${[...SEQUENCES].reverse().join('')}`;

/** Whether too little is left of a token without its stock words, repeats and runs such as "1234". */
export function isGuessable(token: string): boolean {
  const rest = token
    .toLowerCase()
    .replace(STOCK_WORDS, '')
    .replace(/[-_.]/g, '')
    .replace(/(.{3,}?)\1+|(.{1,2}?)\2{2,}/g, '$1$2');
  const unpredictable = [...rest].filter(
    (_, at) => at < 2 || !BOTH_WAYS.includes(rest.slice(at - 2, at + 1)),
  );
  return unpredictable.length < MIN_UNPREDICTABLE;
}
