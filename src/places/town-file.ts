/*
 * The layout of data/towns.bin: the length of each array as 32 bits, and then the arrays, each padded to four
 * bytes. They are used where they lie, so opening the file costs one read. A list of texts is two arrays: their
 * UTF-8, and where each begins.
 */

const LAYOUT = {
  // One for each town, in the order of their names' keys.
  nameStarts: Uint32Array,
  nameBytes: Uint8Array,
  latitudes: Float32Array,
  longitudes: Float32Array,
  /** The logarithm of its population, in `SIZE_STEPS`. */
  sizes: Uint8Array,
  divisionOfTown: Uint16Array,
  /** The towns from south to north. */
  byLatitude: Uint32Array,

  // One for each division: a county or the like, or else all that is known of where its towns are.
  divisionStarts: Uint32Array,
  /** Its country's code, and then its own name if it has one. */
  divisionBytes: Uint8Array,
  /** A place in `allRegions`, or past their end. */
  regionOfDivision: Uint16Array,

  // One for each alias, which is another name of a town, in the order of the towns.
  aliasStarts: Uint32Array,
  aliasBytes: Uint8Array,
  townOfAlias: Uint32Array,
  /** The aliases in the order of their keys. */
  aliasesByKey: Uint32Array,
};

/** For each power of ten. */
export const SIZE_STEPS = 32;

export type TownArrays = { [Name in keyof typeof LAYOUT]: (typeof LAYOUT)[Name]['prototype'] };

const NAMES = Object.keys(LAYOUT) as (keyof TownArrays)[];
const padded = (bytes: number): number => Math.ceil(bytes / 4) * 4;

export function packTowns(values: Record<keyof TownArrays, ArrayLike<number>>): Buffer {
  const arrays = NAMES.map((name) => new LAYOUT[name](Array.from(values[name])));
  return Buffer.concat(
    [Uint32Array.from(arrays, ({ length }) => length), ...arrays].map(({ buffer }) =>
      Buffer.concat([new Uint8Array(buffer)], padded(buffer.byteLength)),
    ),
  );
}

export function unpackTowns(file: Buffer): TownArrays {
  const buffer = file.buffer as ArrayBuffer;
  const lengths = new Uint32Array(buffer, file.byteOffset, NAMES.length);
  let offset = file.byteOffset + lengths.byteLength;
  const entries = NAMES.map((name, at) => {
    const array = new LAYOUT[name](buffer, offset, lengths[at]);
    offset += padded(array.byteLength);
    return [name, array];
  });
  return Object.fromEntries(entries);
}
