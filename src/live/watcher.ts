import type { Changes } from '../cache/index.js';
import { shopTracking } from '../catalog/tracking.js';
import type { Searches } from '../search/searches.js';
import { runSearch, type Steps } from '../search/steps.js';
import type { IndexChange } from '../search/watch/index-changes.js';
import type { Interests } from './interests.js';
import { MultiMap } from './multi-map.js';

/** Changes that follow each other closely are taken in rounds this far apart, and share their queries. */
const ROUND_MS = 20;
/** A run that outlasts this many catch-ups of the index is repeated. */
const KEPT_CHANGES = 32;

interface Watch extends Interests {
  readonly onChange: () => void;
  /** Set if a change to one of its keys may not have named it. */
  hasDoubtfulKeys: boolean;
}

/** Finds the answers that a change concerns: by their keys, and by the slots of their questions. */
export class Watcher {
  private readonly watches = new Set<Watch>();
  private readonly byKey = new MultiMap<Watch>();
  private readonly bySlot = new MultiMap<Watch>();

  /** What the next round has to look at. */
  private keys = new Set<string>();
  private hasTableChanged = false;
  private isIndexBehind = false;
  /** Those that may be concerned, each with the first version of the index that may do so. */
  private suspects = new Map<Watch, number>();

  /** The index's last changes, by version. One that is missing may have been any change. */
  private readonly indexChanges = new Map<number, IndexChange>();
  private nextRound: NodeJS.Timeout | undefined;
  private lastRoundAt = 0;
  private isExamining = false;
  readonly stop: () => void;

  constructor(
    private readonly changes: Changes,
    private readonly searches: Searches | undefined,
    private readonly onError: (error: unknown) => void,
  ) {
    this.stop = changes.listen((keys) => this.noteKeys(keys));
  }

  /** Calls `onChange` once, and never at once, when the answer may have changed. Returns the function that cancels this. */
  watch(interests: Interests, onChange: () => void): () => void {
    const watch = { ...interests, onChange, hasDoubtfulKeys: interests.stamp < this.changes.stamp };
    this.watches.add(watch);
    for (const key of watch.keys) this.byKey.add(key, watch);
    for (const { slots } of watch.questions) for (const slot of slots) this.bySlot.add(slot, watch);
    if (this.searches && watch.questions.length > 0) this.searches.index.onChange = this.noteIndexChange;
    // Changes may have come and gone during its run, or still be on their way to the index.
    if (watch.hasDoubtfulKeys || watch.questions.some(({ version }) => version < this.version)) {
      this.suspect(watch, 0);
      this.isIndexBehind = true;
      this.planRound();
    }
    return () => this.forget(watch);
  }

  /** Call it now and then. While no search is watched, the index need not tell of its changes. */
  tick(): void {
    if (!this.searches || !this.bySlot.isEmpty) return;
    this.searches.index.onChange = undefined;
    this.indexChanges.clear();
  }

  private get version(): number {
    return this.searches?.index.version ?? 0;
  }

  private noteKeys(keys: readonly string[]): void {
    if (this.watches.size === 0) return;
    const { anyChangeKey, isWholeTable, tableOf } = this.changes.keys;
    for (const key of keys) {
      const table = tableOf(key);
      if (isWholeTable(key)) this.hasTableChanged = true;
      if (table === shopTracking.name) this.isIndexBehind = true;
      for (const each of [key, anyChangeKey(table)]) if (this.byKey.has(each)) this.keys.add(each);
    }
    if (keys.length > 0) this.planRound();
  }

  private readonly noteIndexChange = (version: number, change: IndexChange | undefined): void => {
    this.indexChanges.delete(version - KEPT_CHANGES);
    if (change) {
      this.indexChanges.set(version, change);
      for (const slot of change.slots)
        for (const watch of this.bySlot.get(slot)) this.suspect(watch, version);
    } else for (const watch of this.watches) if (watch.questions.length > 0) this.suspect(watch, version);
    if (this.suspects.size > 0) this.planRound();
  };

  private suspect(watch: Watch, version: number): void {
    if (!this.suspects.has(watch)) this.suspects.set(watch, version);
  }

  private planRound(): void {
    const wait = this.lastRoundAt + ROUND_MS - performance.now();
    this.nextRound ??= setTimeout(() => this.round(), Math.max(wait, 0)).unref();
  }

  private round(): void {
    const { keys, hasTableChanged, isIndexBehind } = this;
    this.keys = new Set();
    this.hasTableChanged = this.isIndexBehind = false;
    this.nextRound = undefined;
    this.lastRoundAt = performance.now();

    if ((isIndexBehind || hasTableChanged) && !this.bySlot.isEmpty) this.searches?.catchUp();
    for (const watch of hasTableChanged ? this.watches : []) {
      watch.hasDoubtfulKeys = true;
      this.suspect(watch, this.version + 1);
    }
    for (const key of keys)
      for (const watch of this.byKey.get(key))
        if (this.changes.hasChanged(key, watch.stamp)) this.fire(watch);
    if (!this.isExamining && this.suspects.size > 0) void this.examineSuspects();
  }

  private async examineSuspects(): Promise<void> {
    const { suspects } = this;
    this.suspects = new Map();
    this.isExamining = true;
    try {
      await runSearch(this.examine(suspects), suspects, Number.POSITIVE_INFINITY);
    } catch (error) {
      this.onError(error);
      for (const watch of suspects.keys()) this.fire(watch);
    }
    this.isExamining = false;
    if (this.suspects.size > 0) this.planRound();
  }

  private *examine(suspects: Map<Watch, number>): Steps {
    for (const [watch, from] of suspects) {
      if (this.watches.has(watch) && (yield* this.isConcerned(watch, from))) this.fire(watch);
      yield;
    }
  }

  private *isConcerned(watch: Watch, from: number): Steps<boolean> {
    if (watch.hasDoubtfulKeys && watch.keys.some((key) => this.changes.hasChanged(key, watch.stamp)))
      return true;
    watch.hasDoubtfulKeys = false;
    for (const question of watch.questions) {
      for (let version = Math.max(from, question.version + 1); version <= this.version; version++) {
        const change = this.indexChanges.get(version);
        if (!change) return true;
        if (!question.slots.some((slot) => change.slots.has(slot))) continue;
        if (!question.isConcernedBy || (yield* question.isConcernedBy(change))) return true;
      }
    }
    return false;
  }

  private fire(watch: Watch): void {
    if (this.forget(watch)) watch.onChange();
  }

  private forget(watch: Watch): boolean {
    if (!this.watches.delete(watch)) return false;
    for (const key of watch.keys) this.byKey.delete(key, watch);
    for (const { slots } of watch.questions) for (const slot of slots) this.bySlot.delete(slot, watch);
    return true;
  }
}
