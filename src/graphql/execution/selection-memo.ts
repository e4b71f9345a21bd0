import { andThen } from '../../base/time.js';
import type { Receipt } from '../../cache/index.js';
import { isShared } from '../access.js';
import { flatten } from './byte-string.js';
import type { Writer } from './json-writer.js';
import type { Selection } from './plan.js';
import { STOPPED } from './run.js';

const OVERHEAD_BYTES = 150;
/** Keeping a row costs several times as much as writing it, and one operation must not push out all the rest. */
const MAX_ROWS_PER_RUN = 1000;

interface Written {
  readonly json: string;
  /** Covers what the selection read beyond the row itself, such as a shop's categories. */
  readonly receipt: Receipt;
}

/**
 * Keeps the JSON of each row under each selection. The key is the cached row itself, which
 * is immutable, so the text goes when the row is replaced or evicted.
 */
export class SelectionMemo {
  private written = new WeakMap<Selection, WeakMap<object, Written>>();
  private bytes = 0;

  constructor(private readonly maxBytes: number) {}

  wrap(selection: Selection, write: Writer): Writer {
    if (!selection.memoised || hasArguments(selection)) return write;
    return (row, context, run, path) => {
      if (!isShared(context.audience)) return write(row, context, run, path);
      const known = this.written.get(selection)?.get(row as object);
      if (known && context.reads.reuse(known.receipt))
        return run.budget.spend(known.json.length) ? known.json : STOPPED;

      if (++run.offered > MAX_ROWS_PER_RUN) return write(row, context, run, path);

      const reads = context.reads.fork();
      return andThen(write(row, { ...context, reads }, run, path), (json) => {
        if (typeof json === 'string' && run.reusable && reads.receipt)
          this.keep(selection, row as object, { json: flatten(json), receipt: reads.receipt });
        return json;
      });
    };
  }

  private keep(selection: Selection, row: object, written: Written): void {
    this.bytes += written.json.length + written.receipt.bytes + OVERHEAD_BYTES;
    // A WeakMap cannot be trimmed. Starting over is cheap, since hot rows come back first.
    if (this.bytes > this.maxBytes) {
      this.written = new WeakMap();
      this.bytes = 0;
    }
    const byRow = this.written.get(selection) ?? new WeakMap();
    this.written.set(selection, byRow.set(row, written));
  }
}

/** The text of such a selection could depend on variables. */
function hasArguments({ fields }: Selection): boolean {
  return fields.some(
    ({ definition, selection }) => definition.args.length > 0 || (selection && hasArguments(selection)),
  );
}
