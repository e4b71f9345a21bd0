import { hash } from 'node:crypto';
import {
  Column,
  entityKind,
  is,
  type Name,
  type Param,
  Placeholder,
  SQL,
  type StringChunk,
  Table,
} from 'drizzle-orm';

const TABLE_NAMES = ['Schema', 'OriginalName', 'Name', 'IsAlias'].map((name) =>
  Symbol.for(`drizzle:${name}`),
);

/** How each table and column stands in a key. Not by its identity, since an alias is often made for each query. */
const labels = new WeakMap<object, string>();

function labelOf(chunk: object): string | undefined {
  let label = labels.get(chunk);
  if (label) return label;
  if (is(chunk, Column)) label = JSON.stringify([chunk.name, chunk.keyAsName]) + labelOf(chunk.table);
  else if (is(chunk, Table)) label = JSON.stringify(TABLE_NAMES.map((name) => Reflect.get(chunk, name)));
  else return undefined;
  label = hash('sha256', label, 'base64').slice(0, 12);
  labels.set(chunk, label);
  return label;
}

/** By the prototype, since a subquery is a proxy that takes `constructor` for the name of a column. */
function kindOf(value: object): string | undefined {
  return Object.getPrototypeOf(value)?.constructor?.[entityKind];
}

/**
 * Parts what a query builder holds into a key, which is equal wherever the SQL is, and the values of its parameters.
 * With `isTemplate`, each method also gives a copy in which placeholders, named by their places, stand for those values.
 */
export class Shape {
  key = '';
  readonly values: unknown[] = [];
  /** False once it has met something of which only Drizzle knows the SQL, such as a subquery. */
  isKnown = true;

  constructor(private readonly isTemplate: boolean) {}

  /** For a builder's options, in which a string or a number is not a parameter. */
  ofOptions(options: unknown): unknown {
    if (typeof options !== 'object' || options === null) {
      if (typeof options === 'function') this.isKnown = false;
      this.addText(typeof options === 'string' ? 's' : 'o', String(options));
      return options;
    }
    if (Array.isArray(options)) return this.ofList(options, this.ofOptions);
    if (Object.getPrototypeOf(options) !== Object.prototype) return this.ofChunk(options);
    const copy: Record<string, unknown> | undefined = this.isTemplate ? {} : undefined;
    this.key += '{';
    for (const name in options) {
      const value = (options as Record<string, unknown>)[name];
      this.addText('k', name);
      // Their decoders become part of what is built.
      if (name === 'extras' && value) this.isKnown = false;
      const isCount = (name === 'limit' || name === 'offset') && typeof value === 'number' && value > 0;
      const part = isCount ? this.ofValue(value) : this.ofOptions(value);
      if (copy) copy[name] = part;
    }
    this.key += '}';
    return copy;
  }

  private ofChunk(chunk: unknown): unknown {
    if (chunk === undefined) return this.ofOptions(chunk);
    if (typeof chunk !== 'object' || chunk === null) {
      // An enum is a function.
      if (typeof chunk === 'function') this.isKnown = false;
      return this.ofValue(chunk);
    }
    if (Array.isArray(chunk)) return this.ofList(chunk, this.ofChunk);
    switch (kindOf(chunk)) {
      case 'StringChunk':
        this.addText('t', (chunk as StringChunk).value.join(''));
        return chunk;
      case 'Name':
        this.addText('n', (chunk as Name).value);
        return chunk;
      case 'SQL': {
        if ((chunk as { shouldInlineParams?: boolean }).shouldInlineParams) this.isKnown = false;
        this.key += 'q';
        const chunks = this.ofList((chunk as SQL).queryChunks, this.ofChunk);
        return chunks && new SQL(chunks as SQL[]);
      }
      case 'SQL.Aliased': {
        const { sql, fieldAlias, isSelectionField } = chunk as SQL.Aliased & { isSelectionField: boolean };
        if (isSelectionField) this.isKnown = false;
        this.addText('a', fieldAlias);
        const inner = this.ofChunk(sql);
        return inner && new SQL.Aliased(inner as SQL, fieldAlias);
      }
      case 'Placeholder':
        return this.ofValue(chunk);
      case 'Param':
        return this.ofParam(chunk as Param);
      default:
        return this.ofTableOrColumn(chunk);
    }
  }

  private ofParam(param: Param): unknown {
    const { value, encoder } = param;
    if (typeof value === 'object' && value && is(value, Placeholder)) return this.ofValue(param);
    const mapped = value === null ? null : encoder.mapToDriverValue(value);
    if (is(mapped, SQL)) this.isKnown = false;
    return this.ofValue(mapped);
  }

  private ofTableOrColumn(chunk: object): object {
    const label = labelOf(chunk);
    if (!label) this.isKnown = false;
    this.key += `#${label}`;
    return chunk;
  }

  private ofValue(value: unknown): Placeholder | undefined {
    this.key += '$';
    const place = this.values.push(value) - 1;
    return this.isTemplate ? new Placeholder(String(place)) : undefined;
  }

  private ofList(items: readonly unknown[], ofItem: (item: unknown) => unknown): unknown[] | undefined {
    const copy: unknown[] | undefined = this.isTemplate ? [] : undefined;
    this.key += '[';
    for (const item of items) {
      const part = ofItem.call(this, item);
      copy?.push(part);
    }
    this.key += ']';
    return copy;
  }

  /** With its length, so that no text can pass for a part of the key. */
  private addText(kind: string, text: string): void {
    this.key += `${kind}${text.length}:${text}`;
  }
}
