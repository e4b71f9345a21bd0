import { Presets, SingleBar } from 'cli-progress';

/** Draws on standard error, and only when that is a terminal. */
export function progressBar(total: number, step: string): SingleBar {
  const format = '{step} {bar} {percentage}% | {duration_formatted}';
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
  bar.start(total, 0, { step });
  return bar;
}
