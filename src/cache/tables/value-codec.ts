/** JSON never starts with it. */
const TAGGED = '~';

/** Types that JSON lacks, each with the way to something that JSON has, and back. */
interface Kind {
  holds(value: unknown): boolean;
  toJson(value: never): unknown;
  fromJson(json: never): unknown;
}

const KINDS: Record<string, Kind> = {
  undefined: { holds: (value) => value === undefined, toJson: () => null, fromJson: () => undefined },
  bigint: { holds: (value) => typeof value === 'bigint', toJson: String, fromJson: BigInt },
  number: {
    holds: (value) => typeof value === 'number',
    toJson: (value: number) => (value === 0 ? '-0' : String(value)),
    fromJson: Number,
  },
  date: {
    holds: (value) => value instanceof Date,
    toJson: Number,
    fromJson: (time: number) => new Date(time),
  },
  buffer: { holds: Buffer.isBuffer, toJson: base64, fromJson: (text: string) => Buffer.from(text, 'base64') },
  bytes: {
    holds: (value) => value instanceof Uint8Array,
    toJson: base64,
    fromJson: (text: string) => new Uint8Array(Buffer.from(text, 'base64')),
  },
  map: {
    holds: (value) => value instanceof Map,
    toJson: Array.from,
    fromJson: (pairs: []) => new Map(pairs),
  },
  set: {
    holds: (value) => value instanceof Set,
    toJson: Array.from,
    fromJson: (items: []) => new Set(items),
  },
};

/**
 * A query's argument or result as text from which `decode` gives the same types. That is its JSON where
 * JSON loses nothing but undefined properties. Otherwise each array, and each value that JSON lacks, is tagged.
 */
export function encode(value: unknown): string {
  return isJson(value) ? JSON.stringify(value) : TAGGED + JSON.stringify(tag(value));
}

export function decode(text: string): unknown {
  return text.startsWith(TAGGED) ? untag(JSON.parse(text.slice(TAGGED.length))) : JSON.parse(text);
}

function isJson(value: unknown): boolean {
  if (typeof value !== 'object') return isJsonScalar(value);
  if (value === null) return true;
  if (Array.isArray(value)) {
    for (const item of value) if (!isJson(item)) return false;
    return true;
  }
  if (!isPlainObject(value)) return false;
  for (const property in value) if (value[property] !== undefined && !isJson(value[property])) return false;
  return true;
}

function isJsonScalar(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  return value === null || typeof value === 'string' || typeof value === 'boolean';
}

function tag(value: unknown): unknown {
  if (isJsonScalar(value)) return value;
  if (Array.isArray(value)) return ['array', Array.from(value, tag)];
  if (isPlainObject(value)) return mapValues(value, tag);
  for (const [name, kind] of Object.entries(KINDS)) {
    if (kind.holds(value)) return [name, tag(kind.toJson(value as never))];
  }
  throw new TypeError(
    `A cached query cannot take or give a ${(value as object).constructor?.name}, since it would not come back as one. ` +
      'Use plain objects, arrays, Dates, bigints, Buffers, Maps and Sets.',
  );
}

function untag(json: unknown): unknown {
  if (!Array.isArray(json)) return isPlainObject(json) ? mapValues(json, untag) : json;
  const [name, inner] = json;
  return name === 'array' ? inner.map(untag) : KINDS[name]?.fromJson(untag(inner) as never);
}

/** Also one from another realm, as under Jest, and one without a prototype, as GraphQL makes for arguments. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

function mapValues(
  object: Record<string, unknown>,
  change: (value: unknown) => unknown,
): Record<string, unknown> {
  return Object.fromEntries(Object.entries(object).map(([property, value]) => [property, change(value)]));
}

function base64(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString('base64');
}
