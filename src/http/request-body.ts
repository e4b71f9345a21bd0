import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { type BreakwaterError, badInput, overLimit, overloaded } from '../base/errors.js';
import { NO_MEMORY } from '../graphql/execution/budget.js';
import { LIMITS } from '../graphql/limits.js';
import type { Hold } from './limits/request-memory.js';

/** What a chunk takes beside its bytes. A body can come in chunks of one byte. */
const CHUNK_OVERHEAD_BYTES = 200;
/** Below this, the overhead of a request covers its parsed body. */
const SMALL_BODY_BYTES = 1024;

/** Calls back once, or never if the client leaves first. A callback spares each request a promise. */
export function readBody(
  req: IncomingMessage,
  hold: Hold,
  done: (body: Buffer | BreakwaterError) => void,
): void {
  let chunks: Buffer[] | undefined = [];
  let size = 0;
  const end = (outcome: Buffer | BreakwaterError): void => {
    chunks = undefined;
    hold.shed = undefined;
    done(outcome);
  };
  const tooLarge = (): void =>
    end(overLimit('body', `The request body is larger than ${LIMITS.bodyBytes} bytes.`));
  const noMemory = (): void => end(overloaded(NO_MEMORY));

  if (Number(req.headers['content-length']) > LIMITS.bodyBytes) {
    tooLarge();
    return;
  }
  hold.shed = noMemory;
  req.on('data', (chunk: Buffer) => {
    if (!chunks) return;
    size += chunk.length;
    if (size > LIMITS.bodyBytes) tooLarge();
    else if (hold.take(chunk.length + CHUNK_OVERHEAD_BYTES)) chunks.push(chunk);
    else noMemory();
  });
  req.on('end', () => {
    if (chunks) end(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks));
  });
}

/** About the memory that a body takes once it is parsed. Each `{}` or `[]` takes thirty times its text. */
export function parsedBytes(body: Buffer): number {
  if (body.length < SMALL_BODY_BYTES) return 0;
  let bytes = body.length * 2;
  for (let index = 0; index < body.length; index++) {
    const byte = body[index];
    if (byte === 0x5b || byte === 0x7b) bytes += 60;
    else if (byte === 0x2c) bytes += 24;
  }
  return bytes;
}

/** Undefined for a body that is not declared as JSON, which Apollo then refuses. */
export function parseBody(req: IncomingMessage, body: Buffer): unknown {
  if (req.method !== 'POST' || !/^application\/json\s*(;|$)/i.test(req.headers['content-type'] ?? ''))
    return undefined;
  if (!isUtf8(body)) throw badInput('The request body is not UTF-8.');
  let parsed: unknown;
  try {
    parsed = JSON.parse(body.toString());
  } catch (error) {
    throw badInput(`The request body is not JSON: ${(error as Error).message}`);
  }
  if (Array.isArray(parsed) && parsed.length > LIMITS.operations) {
    throw overLimit(
      'operations',
      `A batch may hold ${LIMITS.operations} operations, but this one has ${parsed.length}.`,
    );
  }
  return parsed;
}
