import { setFlagsFromString } from 'node:v8';

/** For the server and the import command only. A library has no business doing this to its host. */
export function tuneV8(): void {
  // Where memory is plentiful, V8 lets the heap grow to four times what is live.
  setFlagsFromString('--heap-growing-percent=25');
  // While the caches fill most objects survive, and V8 would go on making their short-lived kin in old space.
  setFlagsFromString('--no-allocation-site-pretenuring');
}

/**
 * The embedded database is WebAssembly. By default V8 optimises hundreds of its functions that run
 * only during its start, which doubles the work of that. Functions that stay busy still get there.
 */
export function tuneV8ForEmbedded(): void {
  setFlagsFromString('--wasm-tiering-budget=50000000');
}
