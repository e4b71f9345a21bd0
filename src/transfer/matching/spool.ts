import { promisify } from 'node:util';
import { deflateRaw, inflateRaw } from 'node:zlib';
import type { ShopRecord } from '../store/shop-rows.js';

/** Of JSON. It bounds a batch of large records. */
const BATCH_BYTES = 32 * 2 ** 20;

/** Records that wait until the whole file has been read. Packed, they take a tenth of the room, and none of the heap. */
export class Spool {
  private readonly pages: { lines: number[]; packed: Promise<Buffer> }[] = [];

  add(records: ShopRecord[]): void {
    const packed = promisify(deflateRaw)(JSON.stringify(records), { level: 1, chunkSize: 2 ** 18 });
    this.pages.push({ lines: records.map(({ line }) => line), packed });
  }

  /** The records of these lines, in order. */
  async *batches(lines: { has(line: number): boolean }, size: number): AsyncGenerator<ShopRecord[]> {
    let [batch, bytes] = [[] as ShopRecord[], 0];
    for (const page of this.pages.filter((each) => each.lines.some((line) => lines.has(line)))) {
      const json = await promisify(inflateRaw)(await page.packed, { chunkSize: 2 ** 20 });
      bytes += json.length;
      for (const record of JSON.parse(json.toString()) as ShopRecord[]) {
        if (!lines.has(record.line) || (batch.push(record) < size && bytes < BATCH_BYTES)) continue;
        yield batch;
        [batch, bytes] = [[], 0];
      }
    }
    if (batch.length > 0) yield batch;
  }
}
