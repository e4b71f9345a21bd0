import type { HTTPGraphQLRequest } from '@apollo/server';
import type { Variables } from './execution/variables.js';

/** One operation of a request, split into what Apollo judges and what it only passes on. */
export interface Asked {
  /** All that Apollo reads but the variables. It gives every operation of one kind the same verdict. */
  readonly kind: string;
  readonly variables: Variables | undefined;
  /** Its part of a POST's body, by which a batch's members are told apart. */
  readonly body: unknown;
}

const VARIABLES_PARAMETER = /(?:^\?|&)variables=/;

/** The operations of a request. Undefined if anything in it is unusual, and so for Apollo alone. */
export function operationsOf({ method, headers, search, body }: HTTPGraphQLRequest): Asked[] | undefined {
  // No header holds a line break.
  let head = `${method}\n`;
  for (const [name, value] of headers) head += `${name}:${value}\n`;

  const operations =
    method === 'GET'
      ? [fromSearch(head, search)]
      : (Array.isArray(body) ? body : [body]).map((member) => fromBody(head, member));
  return operations.length > 0 && operations.every((asked) => asked !== undefined) ? operations : undefined;
}

/** Only the variables are decoded. The rest is compared as it was sent. */
function fromSearch(head: string, search: string): Asked | undefined {
  const match = VARIABLES_PARAMETER.exec(search);
  if (!match) return { kind: `${head}\n${search}`, variables: undefined, body: undefined };
  const start = match.index + match[0].length;
  const next = search.indexOf('&', start);
  const end = next < 0 ? search.length : next;
  try {
    const variables: unknown = JSON.parse(decodeURIComponent(search.slice(start, end).replaceAll('+', ' ')));
    if (!isRecord(variables)) return undefined;
    return { kind: `${head}\n${search.slice(0, start)}${search.slice(end)}`, variables, body: undefined };
  } catch {
    return undefined;
  }
}

function fromBody(head: string, body: unknown): Asked | undefined {
  if (!isRecord(body)) return undefined;
  const { query, operationName = null, variables = null, extensions = null } = body;
  if (variables !== null && !isRecord(variables)) return undefined;
  if (extensions !== null && !isRecord(extensions)) return undefined;
  if (operationName !== null && (typeof operationName !== 'string' || !/^\w+$/.test(operationName)))
    return undefined;
  const document = documentOf(query, extensions?.persistedQuery);
  if (document === undefined) return undefined;
  return { kind: `${head}\n${operationName ?? ''}\n${document}`, variables: variables ?? undefined, body };
}

/** The text of a query, or its hash. Both at once are a registration. */
function documentOf(query: unknown, persisted: unknown): string | undefined {
  if (persisted === undefined) return typeof query === 'string' ? `text ${query}` : undefined;
  if (query !== undefined || !isRecord(persisted) || persisted.version !== 1) return undefined;
  return typeof persisted.sha256Hash === 'string' ? `hash ${persisted.sha256Hash}` : undefined;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
