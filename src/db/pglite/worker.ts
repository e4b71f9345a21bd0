import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import type { PGlite } from '@electric-sql/pglite';
import { openCluster } from './cluster.js';
import { failureOf, type Reply, type Request, type Statement } from './messages.js';

/** How PGlite leaves its loop after an ordinary SQL error. */
const RECOVERABLE_EXIT = 100;
/** Emscripten's number for ENOSPC. Its file errors have no message. */
const NO_SPACE = 51;

const port = parentPort as MessagePort;
const reply = (message: Reply): void => port.postMessage(message);
let lastWords: string | undefined;

/** Ends this thread only. */
function crash(error: unknown): never {
  const { message, errno } = error as NodeJS.ErrnoException;
  reply({
    crash: lastWords ?? (errno === NO_SPACE ? 'No space left on device' : message || `file error ${errno}`),
  });
  process.exit(1);
}

/** PGlite swallows what its loop throws when Postgres aborts, and then calls the dead loop for ever. */
function crashWithPostgres({ Module: module }: PGlite): void {
  const step = module._PostgresMainLoopOnce;
  module._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (error) {
      if ((error as { status?: number }).status !== RECOVERABLE_EXIT) crash(error);
      throw error;
    }
  };
}

async function run(client: PGlite, { text, params, rowMode, unparsed = [] }: Statement): Promise<Reply> {
  const parsers = Object.fromEntries(unparsed.map((type) => [type, String]));
  try {
    return { result: await client.query(text, params, { rowMode, parsers }) };
  } catch (error) {
    if (/^(RuntimeError|ExitStatus)$/.test((error as Error).name)) crash(error);
    return { failure: failureOf(error as Error) };
  }
}

const client = await openCluster(workerData, (line) => {
  lastWords ??= /^[^[]*\[\d+\] (?:PANIC|FATAL): +(.*)/.exec(line)?.[1];
}).catch(crash);
crashWithPostgres(client);
reply({ result: { rows: [] } });

let previous = Promise.resolve();
port.on('message', (request: Request) => {
  previous = previous
    .then(async () => {
      if (request !== 'close') return reply(await run(client, request));
      await client.close();
      reply({ result: { rows: [] } });
    })
    .catch(crash);
});
