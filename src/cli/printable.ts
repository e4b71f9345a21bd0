/** Ends the line. A file's text must not be able to steer the terminal. */
export function printable(text: string): string {
  return `${text.replace(/[^\P{Cc}\n]/gu, '\uFFFD')}\n`;
}
