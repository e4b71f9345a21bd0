import { figure } from './measure.js';

const [LABELS, BARS, ROW] = [220, 440, 22];

/** Horizontal bars, one group per workload. Each group has its own scale. */
export function chartOf(groups) {
  const parts = [];
  let y = 28;
  const text = (x, content, style = '') => parts.push(`<text x="${x}" y="${y}" ${style}>${content}</text>`);
  text(16, 'CPU per request, in microseconds. Shorter is better.', 'font-size="15" font-weight="bold"');
  for (const { title, results } of groups) {
    y += ROW * 1.6;
    text(16, title, 'font-weight="bold"');
    const longest = Math.max(...results.map(({ cpu }) => cpu));
    for (const { name, cpu } of results) {
      y += ROW;
      const width = Math.round((BARS * cpu) / longest);
      text(16, name);
      parts.push(
        `<rect x="${LABELS}" y="${y - 13}" width="${width}" height="16" fill="${name === 'Breakwater' ? '#1f9d8b' : '#aab4be'}"/>`,
      );
      text(LABELS + width + 6, figure(cpu));
    }
  }
  const size = `width="${LABELS + BARS + 60}" height="${Math.round(y + 20)}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="#1a222b">
<rect ${size} fill="#fff"/>\n${parts.join('\n')}\n</svg>\n`;
}
