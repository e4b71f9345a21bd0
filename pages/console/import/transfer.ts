import type { JobFailure, JobProgress } from '../../../src/transfer/summary-types.js';
import { ApiError, send } from '../../shared/api.js';
import { recheck } from '../ui/recheck.js';
import { hasCode } from '../ui/write.js';

/** A node that works sends a line every second. */
const SILENCE_MS = 20_000;

export type Parameters = Record<string, string | string[] | boolean | undefined>;

/** It may name the option that would avoid it. */
export class TransferError extends ApiError {
  readonly option: JobFailure['extensions']['option'];
  readonly choices: readonly string[] | undefined;

  constructor(failure: JobFailure) {
    super(failure);
    this.option = failure.extensions.option;
    this.choices = failure.extensions.choices;
  }
}

/** What is empty or false is left out. */
export function transferUrl(route: string, parameters: Parameters): string {
  const given = Object.entries(parameters).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value ? [[name, String(value)]] : [])),
  );
  return `transfer/${route}?${new URLSearchParams(given)}`;
}

interface Request {
  body?: Blob;
  signal?: AbortSignal;
  /** An import has an `id`, by which it is cancelled. */
  onProgress?(progress: JobProgress, id?: string): void;
}

/** Runs a job on the server, and gives the last line of its answer. One that writes may commit after its connection is lost. */
export async function runJob<Result>(
  route: 'mapping' | 'preview' | 'import' | 'undo',
  parameters: Parameters,
  { onProgress, ...request }: Request,
): Promise<Result> {
  const goesOn = route === 'import' || route === 'undo';
  const response = await send(transferUrl(route, parameters), { method: 'POST', ...request }).catch(
    (error) => {
      if (goesOn && hasCode(error, 'UNREACHABLE')) recheck();
      throw error;
    },
  );
  for await (const line of linesOf(response)) {
    const { progress, id, errors, ...result } = JSON.parse(line);
    if (goesOn && errors?.[0].extensions.code === 'OUTCOME_UNKNOWN') recheck();
    if (errors) throw new TransferError(errors[0]);
    if (!progress) return result;
    onProgress?.(progress, id);
  }
  if (goesOn) recheck();
  throw new Error(
    `The connection was lost.${goesOn ? ' The server may have gone on: the list of past imports shows how far it got.' : ''}`,
  );
}

/** The import's own answer says how it ended. */
export function cancelImport(id: string): Promise<unknown> {
  return send(transferUrl('cancel', { id }), { method: 'POST' });
}

/** They just end if the connection is lost, or goes silent. */
async function* linesOf({ body }: Response): AsyncGenerator<string> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ''; reader; ) {
    const giveUp = setTimeout(() => reader.cancel(), SILENCE_MS);
    const piece = await reader.read().catch(() => undefined);
    clearTimeout(giveUp);
    if (!piece || piece.done) return;
    const lines = (rest + piece.value).split('\n');
    rest = lines.pop() ?? '';
    yield* lines;
  }
}
