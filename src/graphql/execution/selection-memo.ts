import { andThen } from '../../base/time.js';
import { PackedRow, type Receipt } from '../../cache/index.js';
import { isStaff } from '../access.js';
import { flatten } from './byte-string.js';
import type { Writer } from './json-writer.js';
import type { Selection } from './plan.js';
import { STOPPED } from './run.js';

const OVERHEAD_BYTES = 150;
/** Keeping a row costs several times as much as writing it, and one operation must not push out all the rest. */
const MAX_ROWS_PER_RUN = 1000;

interface Written {
  readonly row: string;
  readonly json: string;
  /** Covers what the selection read beyond the row itself, such as a shop's categories. */
  readonly receipt: Receipt;
}

/**
 * Keeps the JSON of packed rows under each selection that joins other rows to them. It is found by
 * the row's first column, and used only for a row with the same bytes.
 */
export class SelectionMemo {
  private written = new WeakMap<Selection, Map<string, Written>>();
  private bytes = 0;

  constructor(private readonly maxBytes: number) {}

  wrap(selection: Selection, write: Writer): Writer {
    if (!selection.fields.some(({ hint }) => hint?.readsRows) || hasArguments(selection)) return write;
    return (row, context, run, path) => {
      if (!(row instanceof PackedRow) || isStaff(context.viewer)) return write(row, context, run, path);
      const known = this.written.get(selection)?.get(PackedRow.jsonOf(row, 0));
      if (known?.row === PackedRow.bytesOf(row) && context.reads.reuse(known.receipt))
        return run.budget.spend(known.json.length) ? known.json : STOPPED;

      if (++run.offered > MAX_ROWS_PER_RUN) return write(row, context, run, path);

      const reads = context.reads.fork();
      return andThen(write(row, { ...context, reads }, run, path), (json) => {
        if (typeof json === 'string' && run.reusable && reads.receipt)
          this.keep(selection, PackedRow.jsonOf(row, 0), {
            row: PackedRow.bytesOf(row),
            json: flatten(json),
            receipt: reads.receipt,
          });
        return json;
      });
    };
  }

  private keep(selection: Selection, key: string, written: Written): void {
    this.bytes += written.row.length + written.json.length + written.receipt.bytes + OVERHEAD_BYTES;
    // Starting over is cheap, since hot rows come back first.
    if (this.bytes > this.maxBytes) {
      this.written = new WeakMap();
      this.bytes = 0;
    }
    const byRow = this.written.get(selection) ?? new Map();
    this.written.set(selection, byRow.set(key, written));
  }
}

/** The text of such a selection could depend on variables. */
function hasArguments({ fields }: Selection): boolean {
  return fields.some(
    ({ definition, selection }) => definition.args.length > 0 || (selection && hasArguments(selection)),
  );
}
