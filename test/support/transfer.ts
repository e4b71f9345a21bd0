import { AS_ADMIN } from './client.js';

/** Starts a job of `/transfer`. `lines` fills as they arrive, and `last` resolves to the final one. */
export function startJob(node, route, { body, headers = AS_ADMIN, signal, ...parameters } = {}) {
  const query = new URLSearchParams(
    Object.entries(parameters).flatMap(([name, values]) => [values].flat().map((value) => [name, value])),
  );
  const job = { lines: [], status: undefined };
  job.last = (async () => {
    const url = `${node.url}/transfer/${route}?${query}`;
    const response = await fetch(url, { method: 'POST', headers, body, signal, duplex: 'half' });
    job.status = response.status;
    let rest = '';
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split('\n');
      rest = lines.pop();
      job.lines.push(...lines.map((line) => JSON.parse(line)));
    }
    const last = rest ? JSON.parse(rest) : job.lines.at(-1);
    return { ...last, status: job.status, error: last.errors?.[0] };
  })();
  return job;
}

export const transfer = (node, route, options) => startJob(node, route, options).last;

/** The report of a job that must succeed. */
export async function reportOf(node, route, options) {
  const { report, error } = await transfer(node, route, options);
  if (!report) throw new Error(`${route} failed: ${JSON.stringify(error)}`);
  return report;
}

export const download = (node, query = '', headers = AS_ADMIN) =>
  fetch(`${node.url}/transfer/export?${query}`, { headers });
