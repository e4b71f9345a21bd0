import { readFileSync } from 'node:fs';

/** User and system time of all the process's threads, in microseconds. Linux counts it in hundredths of a second. */
export function cpuOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10_000;
}

/** Resident memory in MB: `VmRSS` now, or `VmHWM` at its highest. */
export function memoryOf(pid, which = 'VmHWM') {
  return (
    Number(new RegExp(`${which}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) /
    1024
  );
}

export function percentile(values, percent) {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.min(Math.floor((sorted.length * percent) / 100), sorted.length - 1)];
}

export const median = (values) => percentile(values, 50);

/** Milliseconds that `work` takes. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const figure = (value, digits = 0) =>
  value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** As Markdown, ready for the docs. */
export function printTable(headings, rows) {
  console.log(
    `\n${[headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`,
  );
}

/** Returns a function that gives the share of the machine's time since this call that its host gave to others. */
export function watchSteal() {
  const read = () => readFileSync('/proc/stat', 'utf8').split(/\s+/).slice(1, 9).map(Number);
  const before = read();
  return () => {
    const spent = read().map((ticks, index) => ticks - before[index]);
    return spent[7] / spent.reduce((sum, ticks) => sum + ticks);
  };
}
