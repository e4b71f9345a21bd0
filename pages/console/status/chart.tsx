import type { JSX } from 'preact';
import { formatNumber } from '../../shared/text.js';

const HEIGHT = 100;

interface ChartProps {
  /** What is counted, in the plural. */
  unit: string;
  /** From the bottom up. `name` is the class that colours it, and `values` are by second, newest first. */
  layers: { name: string; values: number[] }[];
}

/** Stacked bars, one for each second. */
export function Chart({ unit, layers }: ChartProps): JSX.Element {
  const stacked = (count: number, second: number): number =>
    layers.slice(0, count).reduce((sum, { values }) => sum + (values[second] ?? 0), 0);
  const totals = layers[0]?.values.map((_, second) => stacked(layers.length, second)) ?? [];
  const peak = Math.max(0, ...totals);
  const bar = (layer: number, value: number, second: number): string => {
    const top = HEIGHT * (1 - stacked(layer + 1, second) / peak);
    return `M${totals.length - second - 0.9} ${top}h0.8v${(HEIGHT * value) / peak}h-0.8z`;
  };
  const summary = peak > 0 ? `Peak: ${formatNumber(peak)} a second` : `No ${unit}`;

  return (
    <figure class="status-chart">
      <svg
        viewBox={`0 0 ${totals.length} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`The ${unit} in each second of the last minute. ${summary}.`}
      >
        {layers.map(({ name, values }, layer) => (
          <path
            key={name}
            class={name}
            d={values.map((value, second) => (value > 0 ? bar(layer, value, second) : '')).join('')}
          />
        ))}
      </svg>
      <figcaption aria-hidden="true">
        <span>−60 s</span>
        <span>{summary}</span>
        <span>0 s</span>
      </figcaption>
    </figure>
  );
}
