/** The rows with the lowest keys among those that it is offered, with ties by id. */
export class Leaders {
  readonly rows: number[] = [];
  readonly keys: number[] = [];

  /** No row with a key above `limit` is wanted. That falls as rows come in. */
  constructor(
    private readonly wanted: number,
    private readonly idRankOfRow: Uint32Array,
    public limit: number,
  ) {}

  offer(row: number, key: number): void {
    if (key > this.limit) return;
    const { rows, keys, wanted, idRankOfRow } = this;
    let place = rows.length;
    for (; place > 0; place--) {
      const other = keys[place - 1] as number;
      if (
        other < key ||
        (other === key && (idRankOfRow[rows[place - 1] as number] as number) < (idRankOfRow[row] as number))
      )
        break;
      if (place === wanted) continue;
      keys[place] = other;
      rows[place] = rows[place - 1] as number;
    }
    if (place === wanted) return;
    keys[place] = key;
    rows[place] = row;
    if (rows.length === wanted) this.limit = keys[wanted - 1] as number;
  }
}
