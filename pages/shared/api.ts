import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';

/** An operation from a `.generated.ts` file. */
export type Operation<Data, Variables> = DocumentTypeDecoration<Data, Variables>;

/** Longer than the server's deadline, so that only a node that has frozen reaches it. */
const TIMEOUT_MS = 15_000;

interface Refusal {
  message: string;
  extensions?: { code?: string; fields?: Record<string, string> };
}

/** Its message can be shown as it is. `code` is the API's, or UNREACHABLE when no node answered. */
export class ApiError extends Error {
  readonly code: string;
  /** What is wrong with each field of an input. */
  readonly fields: Record<string, string>;

  constructor({ message, extensions }: Refusal) {
    super(message);
    this.code = extensions?.code ?? 'INTERNAL_SERVER_ERROR';
    this.fields = extensions?.fields ?? {};
  }
}

let token: string | undefined;

/** Every later request carries it. */
export function setToken(value: string | undefined): void {
  token = value;
}

/** Fetches from this page's own server. Throws an ApiError unless the status is a success. */
export async function send(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  if (token) headers.set('authorization', `Bearer ${token}`);
  const response = await fetch(path, { ...init, headers }).catch(unreachable);
  if (response.ok) return response;
  // A proxy's own error page is not JSON.
  const { errors } = await response.json().catch(unreachable);
  throw errors?.[0] ? new ApiError(errors[0]) : unreachable();
}

export async function request<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables>,
  signal?: AbortSignal,
): Promise<Data> {
  const response = await send('graphql', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ query: String(operation), variables }),
    signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
  });
  const { data, errors } = await response.json().catch(unreachable);
  if (errors) throw new ApiError(errors[0]);
  return data;
}

function unreachable(): never {
  throw new ApiError({ message: 'The server did not answer.', extensions: { code: 'UNREACHABLE' } });
}
