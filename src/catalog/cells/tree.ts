import { all, andThen, type MaybePromise } from '../../base/time.js';
import type { CachedQuery, CachedTable, Collection, Reads } from '../../cache/index.js';
import type { Shop } from '../tables.js';
import { Cell, MAX_DEPTH } from './cell.js';
import { cellCollection, groupOfCell, LEAF_READS, layerLoader, loadLeaves } from './cell-sql.js';
import { LAYERS, type Layer, LayeredLeaf } from './layers.js';
import { Leaf, type LoadedLeaf } from './leaf.js';

/** A cell that holds too many shops for one entry. That is never wrong, since its children cover it. */
export const SPLIT = 'split';
export const EMPTY = 'empty';
/** A smallest cell that is too full, or a leaf that a write changed between its load and a layer's. */
export const UNUSABLE = 'unusable';

export type Opened = LayeredLeaf | typeof SPLIT | typeof EMPTY | typeof UNUSABLE;

type CellEntry = Leaf | typeof SPLIT | typeof EMPTY;

interface LayerEntry<Values> {
  members: string | null;
  values: Values;
}

const ALL_LAYERS: Layer[] = Object.values(LAYERS);
const WARM_BATCH = 64;

export const CELL_COLLECTIONS: Record<string, Collection> = {
  cells: cellCollection(LEAF_READS),
  ...Object.fromEntries(ALL_LAYERS.map(({ name, reads }) => [`cells_${name}`, cellCollection(reads)])),
};

/** The cells of the globe and their layers, as they are cached. */
export class Tree {
  private readonly cells: CachedQuery<CellEntry>;
  private readonly layers: Map<Layer, CachedQuery<LayerEntry<unknown>>>;

  constructor(shops: CachedTable<Shop>) {
    this.cells = cacheCells(shops);
    this.layers = new Map(ALL_LAYERS.map((layer) => [layer, cacheLayer(shops, layer)]));
  }

  open(reads: Reads, { path }: Cell, layers: readonly Layer[]): MaybePromise<Opened> {
    return andThen(this.cells.get(reads, path), (leaf): MaybePromise<Opened> => {
      if (typeof leaf === 'string') return leaf === SPLIT && path.length === MAX_DEPTH ? UNUSABLE : leaf;
      if (layers.length === 0) return new LayeredLeaf(leaf, layers, layers);
      const found = layers.map((layer) =>
        (this.layers.get(layer) as CachedQuery<LayerEntry<unknown>>).get(reads, path),
      );
      return andThen(all(found), (entries) =>
        entries.every(({ members }) => members === leaf.members)
          ? new LayeredLeaf(
              leaf,
              layers,
              entries.map(({ values }) => values),
            )
          : UNUSABLE,
      );
    });
  }

  /** Reads every cell with all its layers, a batch at a time. Yields the number of shops in each batch. */
  async *readAll(newReads: () => Reads): AsyncGenerator<number> {
    for (const closed = [Cell.GLOBE]; closed.length > 0; ) {
      const [batch, reads] = [closed.splice(-WARM_BATCH), newReads()];
      const found = await Promise.all(batch.map((cell) => this.open(reads, cell, ALL_LAYERS)));
      closed.push(...batch.flatMap((cell, index) => (found[index] === SPLIT ? cell.children() : [])));
      yield found.reduce((sum, each) => sum + (typeof each === 'string' ? 0 : each.leaf.count), 0);
    }
  }
}

function cacheCells(shops: CachedTable<Shop>): CachedQuery<CellEntry> {
  return shops.query<CellEntry, string, LoadedLeaf | typeof SPLIT>({
    name: 'cell',
    checkReads: false,
    collection: 'cells',
    groupOf: groupOfCell,
    isPermanent: (cell) => cell === SPLIT,
    lane: 'lookup',
    maxBatch: 64,
    load: async (db, paths) => (await loadLeaves(db, paths)).map((json) => (json ? JSON.parse(json) : SPLIT)),
    inMemory: {
      from: (loaded) => (loaded === SPLIT ? SPLIT : loaded.records === '' ? EMPTY : new Leaf(loaded)),
      bytesOf: (cell) => (typeof cell === 'string' ? 0 : cell.bytes),
    },
  });
}

function cacheLayer(shops: CachedTable<Shop>, layer: Layer): CachedQuery<LayerEntry<unknown>> {
  const load = layerLoader(layer);
  return shops.query<LayerEntry<{ bytes: number }>, string, LayerEntry<unknown>>({
    name: `cell_${layer.name}`,
    collection: `cells_${layer.name}`,
    checkReads: false,
    groupOf: groupOfCell,
    lane: 'lookup',
    maxBatch: 32,
    async load(db, paths) {
      const entries = [];
      for (const json of await load(db, paths)) {
        const { members = null, rows = [] } = json ? JSON.parse(json) : {};
        entries.push({ members, values: await layer.pack(rows) });
      }
      return entries;
    },
    inMemory: {
      from: ({ members, values }) => ({ members, values: layer.unpack(values as never) }),
      bytesOf: ({ values }) => values.bytes,
    },
  });
}
