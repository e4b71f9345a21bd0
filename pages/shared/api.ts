import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';

/** An operation from a `.generated.ts` file. */
export type Operation<Data, Variables> = DocumentTypeDecoration<Data, Variables>;

/** Longer than the server's deadline, so that only a node that has frozen reaches it. */
const TIMEOUT_MS = 15_000;
/** Proxies refuse much longer ones. */
const MAX_ADDRESS_LENGTH = 4000;

interface Refusal {
  message: string;
  path?: (string | number)[];
  extensions?: { code?: string; fields?: Record<string, string> };
}

/** Its message can be shown as it is. `code` is the API's, or UNREACHABLE when no node answered. */
export class ApiError extends Error {
  readonly code: string;
  /** What is wrong with each field of an input. */
  readonly fields: Record<string, string>;
  /** Whether the operation itself ran, and a field of its result failed. */
  readonly isInResult: boolean;

  constructor({ message, path = [], extensions }: Refusal) {
    super(message);
    this.isInResult = path.length > 1 || path[0] === 'lastAction';
    this.code = extensions?.code ?? 'INTERNAL_SERVER_ERROR';
    this.fields = extensions?.fields ?? {};
  }
}

interface Caller {
  token?: string;
  onRefused?(): void;
  refused?: boolean;
}

let caller: Caller = {};

/** Every later request carries it, until the server refuses it: wrong tokens get a client banned. */
export function setToken(token: string | undefined, onRefused?: () => void): void {
  caller = { token, onRefused };
}

function refuse(sender: Caller): never {
  if (!sender.refused && sender === caller) sender.onRefused?.();
  sender.refused = true;
  throw new ApiError({ message: 'The key was no longer valid.', extensions: { code: 'UNAUTHENTICATED' } });
}

function fail(refusal: Refusal, sender: Caller): never {
  if (sender.token && refusal.extensions?.code === 'UNAUTHENTICATED') refuse(sender);
  throw new ApiError(refusal);
}

/** Fetches from this page's own server. Throws an ApiError unless the status is a success. */
export async function send(path: string, init: RequestInit = {}): Promise<Response> {
  const sender = caller;
  if (sender.refused) refuse(sender);
  const headers = new Headers(init.headers);
  if (sender.token) headers.set('authorization', `Bearer ${sender.token}`);
  const response = await fetch(path, { ...init, headers }).catch(unreachable);
  if (response.ok) return response;
  // A proxy's own error page is not JSON.
  const { errors } = await response.json().catch(unreachable);
  return errors?.[0] ? fail(errors[0], sender) : unreachable();
}

export async function request<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables>,
  signal?: AbortSignal,
  timeoutMs: number = TIMEOUT_MS,
): Promise<Data> {
  const sender = caller;
  const text = String(operation).replace(/\s+/g, ' ').trim();
  // A wrong token gets the public's answer and no error, so each query also asks whose token it is.
  const query = sender.token ? text.replace(/^query[^{]*\{/, '$& tokenHolder: viewer { role }') : text;
  const [path, init] = encode(query, variables, !sender.token);
  const response = await send(path, { ...init, signal: withTimeout(signal, timeoutMs) });
  const { data, errors } = await response.json().catch(unreachable);
  if (errors) fail(errors[0], sender);
  const { tokenHolder, ...asked } = data;
  return tokenHolder === null ? refuse(sender) : asked;
}

/** The oldest supported browsers have no `AbortSignal.any`. */
function withTimeout(signal: AbortSignal | undefined, ms: number): AbortSignal {
  const either = new AbortController();
  for (const each of [AbortSignal.timeout(ms), signal]) each?.addEventListener('abort', () => either.abort());
  if (signal?.aborted) either.abort();
  return either.signal;
}

/** A visitor's reads go by GET, which browsers revalidate and HTTP_MAX_AGE lets a CDN keep. */
function encode(query: string, variables: unknown, isVisitor: boolean): [path: string, init: RequestInit] {
  const address = `graphql?${new URLSearchParams({ query, variables: JSON.stringify(variables) })}`;
  if (isVisitor && query.startsWith('query') && address.length <= MAX_ADDRESS_LENGTH)
    return [address, { headers: { 'apollo-require-preflight': '1' } }];
  const body = JSON.stringify({ query, variables });
  return ['graphql', { method: 'POST', headers: { 'content-type': 'application/json' }, body }];
}

function unreachable(): never {
  throw new ApiError({ message: 'The server did not answer.', extensions: { code: 'UNREACHABLE' } });
}
