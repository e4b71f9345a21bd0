import { andThen } from '../../base/time.js';
import type { Receipt } from '../../cache/index.js';
import { flatten } from './byte-string.js';
import type { Writer } from './json-writer.js';
import type { Selection } from './plan.js';

const OVERHEAD_BYTES = 150;

interface Written {
  readonly json: string;
  /** Covers what the selection read beyond the row itself, such as a shop's categories. */
  readonly receipt: Receipt;
}

/**
 * Keeps the JSON of each shop under each selection. The key is the cached row itself, which
 * is immutable, so the text goes when the row is replaced or evicted.
 */
export class SelectionMemo {
  private written = new WeakMap<Selection, WeakMap<object, Written>>();
  private bytes = 0;

  constructor(private readonly maxBytes: number) {}

  wrap(selection: Selection, write: Writer): Writer {
    if (selection.type.name !== 'Shop' || hasArguments(selection)) return write;
    return (shop, context, run) => {
      // An admin sees private attributes, so that text is neither kept nor taken from here.
      if (context.admin) return write(shop, context, run);
      const known = this.written.get(selection)?.get(shop as object);
      if (known && context.reads.reuse(known.receipt)) return known.json;

      const reads = context.reads.fork();
      return andThen(write(shop, { ...context, reads }, run), (json) => {
        if (!run.failed && reads.receipt)
          this.keep(selection, shop as object, { json: flatten(json), receipt: reads.receipt });
        return json;
      });
    };
  }

  private keep(selection: Selection, shop: object, written: Written): void {
    this.bytes += written.json.length + written.receipt.bytes + OVERHEAD_BYTES;
    // A WeakMap cannot be trimmed. Starting over is cheap, since hot shops come back first.
    if (this.bytes > this.maxBytes) {
      this.written = new WeakMap();
      this.bytes = 0;
    }
    const byShop = this.written.get(selection) ?? new WeakMap();
    this.written.set(selection, byShop.set(shop, written));
  }
}

/** The text of such a selection could depend on variables. */
function hasArguments({ fields }: Selection): boolean {
  return fields.some(
    ({ definition, selection }) => definition.args.length > 0 || (selection && hasArguments(selection)),
  );
}
