import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { type BreakwaterError, badInput, overLimit } from '../base/errors.js';
import { LIMITS } from '../graphql/limits.js';

/** Calls back once, or never if the client leaves first. A callback spares each request a promise. */
export function readBody(req: IncomingMessage, done: (body: Buffer | BreakwaterError) => void): void {
  const tooLarge = (): void =>
    done(overLimit('body', `The request body is larger than ${LIMITS.bodyBytes} bytes.`));
  if (Number(req.headers['content-length']) > LIMITS.bodyBytes) {
    tooLarge();
    return;
  }
  const chunks: Buffer[] = [];
  let size = 0;
  req.on('data', (chunk: Buffer) => {
    if (size > LIMITS.bodyBytes) return;
    size += chunk.length;
    if (size > LIMITS.bodyBytes) tooLarge();
    else chunks.push(chunk);
  });
  req.on('end', () => {
    if (size <= LIMITS.bodyBytes) done(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks));
  });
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
