import { readdirSync, readFileSync } from 'node:fs';

/** The fields after the program's name, or none if the process has ended. */
function statOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ').map(Number);
  } catch {
    return [];
  }
}

/**
 * User and system time of a process and its children, ended ones too, in microseconds.
 * Linux counts it in hundredths of a second.
 */
export function cpuOf(pid) {
  const ofEnded = (stat) => stat[13] + stat[14];
  const ofAll = (stat) => stat[11] + stat[12] + ofEnded(stat);
  for (;;) {
    const own = statOf(pid);
    if (own.length === 0) throw new Error(`Process ${pid} has ended.`);
    const children = readdirSync('/proc')
      .filter(Number)
      .map(statOf)
      .filter(([, parent]) => parent === pid);
    // A child that ended meanwhile may be in neither figure.
    if (ofEnded(statOf(pid)) === ofEnded(own)) return sum([own, ...children].map(ofAll)) * 10_000;
  }
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);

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
    return spent[7] / sum(spent);
  };
}
