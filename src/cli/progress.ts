import { Presets, SingleBar } from 'cli-progress';

const CLEAR_LINE = '\r\x1b[K';
const SAVE_CURSOR = '\x1b7';

class ProgressBar extends SingleBar {
  /** The bar goes back to the saved cursor when it stops, so that must be below the text. */
  printAbove(text: string): void {
    process.stderr.write(process.stderr.isTTY ? `${CLEAR_LINE}${text}${SAVE_CURSOR}` : text);
  }
}

/** Draws on standard error, and only when that is a terminal. */
export function progressBar(total: number, step: string): ProgressBar {
  const format = '{step} {bar} {percentage}% | {duration_formatted}';
  const options = { format, clearOnComplete: true, linewrap: true, forceRedraw: true };
  const bar = new ProgressBar(options, Presets.shades_classic);
  bar.start(total, 0, { step });
  return bar;
}
