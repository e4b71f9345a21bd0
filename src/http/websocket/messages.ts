import { MessageType } from 'graphql-ws';
import { toByteString } from '../../graphql/execution/byte-string.js';
import type { Refusal } from '../../live/outcome.js';

/*
 * The messages of the graphql-ws protocol, as byte strings. The library's own server would need each
 * answer as objects, and would write it again for every subscriber. The executor has written it already.
 */

export const ACK: string = JSON.stringify({ type: MessageType.ConnectionAck });

export function pong(payload: unknown): string {
  return json({ type: MessageType.Pong, payload: payload ?? undefined });
}

/** `response` is a byte string of JSON. */
export function next(id: string, response: string): string {
  return `{"id":${json(id)},"type":"${MessageType.Next}","payload":${response}}`;
}

export function complete(id: string): string {
  return json({ id, type: MessageType.Complete });
}

/** It ends the operation. A text is a byte string of JSON that lists errors. */
export function error(id: string, cause: string | Refusal): string {
  const errors =
    typeof cause === 'string' ? cause : json([{ message: cause.message, extensions: cause.extensions }]);
  return `{"id":${json(id)},"type":"${MessageType.Error}","payload":${errors}}`;
}

function json(value: unknown): string {
  return toByteString(JSON.stringify(value));
}
