import { SaxesParser } from 'saxes';
import { BreakwaterError, badInput } from '../../base/errors.js';
import type { Pieces } from './bytes.js';
import { MAX_RECORD_LENGTH, tooLong } from './record-file.js';

const MAX_DEPTH = 100;

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Names have no namespace prefix, since each writer chooses its own. */
export interface Element {
  readonly name: string;
  readonly attributes: Attributes;
  readonly children: Element[];
  text: string;
}

/** Streams the outermost elements that have one of these names, each whole. All else is dropped unread. */
export async function* elementsNamed(text: Pieces, ...names: string[]): AsyncGenerator<Element[]> {
  const parser = new SaxesParser();
  const open: Element[] = [];
  const closed: Element[] = [];
  let [depth, keptFrom] = [0, 0];

  parser.on('opentag', ({ name: prefixed, attributes }) => {
    if (++depth > MAX_DEPTH) throw new Error(`its elements are nested more than ${MAX_DEPTH} deep`);
    const name = prefixed.slice(prefixed.indexOf(':') + 1);
    if (open.length === 0) keptFrom = parser.position;
    if (open.length === 0 && !names.includes(name)) return;
    const element = { name, attributes, children: [], text: '' };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on('closetag', () => {
    depth--;
    const element = open.pop();
    if (element && open.length === 0) closed.push(element);
  });
  const onText = (content: string): void => {
    if (open.length > 0) (open.at(-1) as Element).text += content;
  };
  parser.on('text', onText);
  parser.on('cdata', onText);

  let length = 0;
  try {
    for await (const piece of text) {
      parser.write(piece);
      length += piece.length;
      if (length - keptFrom > MAX_RECORD_LENGTH) throw tooLong('A row or an element of the file');
      yield closed.splice(0);
    }
    parser.close();
  } catch (error) {
    if (error instanceof BreakwaterError) throw error;
    throw badInput(`The XML in the file is broken or cut off: ${(error as Error).message}`);
  }
}

export function childNamed(element: Element | undefined, name: string): Element | undefined {
  return element?.children.find((child) => child.name === name);
}
