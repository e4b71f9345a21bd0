/**
 * Refuses an option that does not exist, which would otherwise be ignored in silence. TypeScript
 * does not notice one in an object that is declared apart from its use.
 */
export function checkOptions(owner: string, given: object, known: readonly string[]): void {
  if (typeof given !== 'object' || given === null)
    throw new TypeError(`${owner} takes an object of options, but got ${String(given)}.`);
  for (const option of Object.keys(given)) {
    if (known.includes(option)) continue;
    const choices = known.length > 0 ? `The options are: ${known.join(', ')}.` : 'It takes none.';
    throw new TypeError(`${owner} has the option "${option}". ${choices}`);
  }
}

/** The same for the value of an option that may be left out. */
export function checkChoice(option: string, given: unknown, choices: readonly unknown[]): void {
  if (given === undefined || choices.includes(given)) return;
  const [got, ...allowed] = [given, ...choices].map((each) => JSON.stringify(each));
  throw new TypeError(`The option "${option}" must be ${allowed.join(' or ')}, but is ${got}.`);
}
