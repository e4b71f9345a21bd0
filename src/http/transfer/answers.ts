import type { ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { BreakwaterError } from '../../base/errors.js';
import type { ExportOptions } from '../../transfer/export.js';
import type { JobContext, Outcome } from '../../transfer/jobs/job-runner.js';
import type { JobProgress } from '../../transfer/summary-types.js';

/** Well within the time for which a proxy, or this node, bears a silent connection. */
const HEARTBEAT_MS = 1000;
const JSON_LINES = 'application/x-ndjson; charset=utf-8';
const EXPORT_TYPES = { csv: 'text/csv; charset=utf-8', jsonl: JSON_LINES, geojson: 'application/geo+json' };
const PRIVATE = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };

/** Rejects if the caller may no longer be given data. */
type Authorize = () => Promise<void>;
export type Run = (listeners: Pick<JobContext, 'onProgress' | 'onOutput'>) => Promise<Outcome>;

/** Lines of progress, with the `id` of an import that can be cancelled. */
export function progressLines(res: ServerResponse, run: Run, id?: string): Promise<Outcome> {
  // The last header has nginx pass on each line as it comes.
  res.writeHead(200, { 'content-type': JSON_LINES, ...PRIVATE, 'x-accel-buffering': 'no' });
  let latest: JobProgress = { step: 'Waiting', fraction: 0 };
  const tell = (progress: JobProgress = latest): void => {
    latest = progress;
    if (!res.writableNeedDrain) res.write(`${JSON.stringify({ progress, id })}\n`);
  };
  tell();
  const heartbeat = setInterval(tell, HEARTBEAT_MS);
  return run({ onProgress: tell }).finally(() => clearInterval(heartbeat));
}

export function endLines(res: ServerResponse, outcome: Outcome): void {
  res.end(`${'result' in outcome ? outcome.result : JSON.stringify({ errors: [outcome.failure] })}\n`);
}

/** Throws the error of an export that has given nothing. One that fails later is cut off, which no client takes for its end. */
export async function answerWithExport(
  res: ServerResponse,
  { format, categories }: ExportOptions,
  authorize: Authorize,
  run: Run,
): Promise<void> {
  const name = `${categories ? 'categories' : 'shops'}-${new Date().toISOString().slice(0, 10)}.${format}`;
  const disposition = `attachment; filename="${name}"`;
  const begin = (): unknown =>
    res.headersSent ||
    res.writeHead(200, {
      'content-type': EXPORT_TYPES[format],
      'content-disposition': disposition,
      ...PRIVATE,
    });
  async function* authorized(output: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of output) {
      await authorize();
      begin();
      yield chunk;
    }
  }
  let isSent = Promise.resolve(false);
  const outcome = await run({
    onOutput(output) {
      const data = Readable.from(authorized(output), { highWaterMark: 0 });
      data.pipe(res, { end: false });
      res.once('close', () => data.destroy());
      isSent = finished(data).then(
        () => true,
        () => false,
      );
    },
  });
  if ('failure' in outcome && !res.headersSent)
    throw new BreakwaterError(outcome.failure.extensions.code, outcome.failure.message);
  if ('result' in outcome && (await isSent)) {
    begin();
    res.end();
  } else res.destroy();
}
