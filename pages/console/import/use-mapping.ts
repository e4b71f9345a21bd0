import { useEffect, useState } from 'preact/hooks';
import type { MappingSummary } from '../../../src/transfer/summary-types.js';
import { correctedFields, type Pair } from './corrections.js';
import { runJob } from './transfer.js';

/** Lets someone who types, or steps through a list, finish before the file is sent again. */
const PAUSE_MS = 300;

export interface ChosenFile {
  name: string;
  /** A copy, so that what is imported is what was previewed. */
  body: Blob;
}

/** The options that decide which columns a file has. */
export interface Reading {
  encoding?: string;
  sheet?: string;
  list?: string;
  coordinates?: string;
}

export interface MappingState {
  /** The latest answer, with the corrections that were made since. */
  mapping: MappingSummary | undefined;
  /** The `map` parameters that give it. */
  map: string[];
  error: Error | undefined;
  loading: boolean;
  correct(correction: Pair): void;
  reload(): void;
}

interface Answer {
  asked?: string;
  mapping?: MappingSummary | undefined;
  error?: Error;
}

/** Asks how the file is read, and again after each correction, since one can change the other guesses. */
export function useMapping(
  { name, body }: ChosenFile,
  reading: Reading,
  memory: { source: string | undefined; forget: boolean | undefined },
): MappingState {
  const [answer, setAnswer] = useState<Answer>({});
  const [reloads, setReloads] = useState(0);
  // Another sheet, list or encoding has other columns.
  const table = JSON.stringify([reading.encoding, reading.sheet, reading.list]);
  const fresh = { table, guesses: [] as Pair[], corrections: [] as Pair[] };
  const [stored, store] = useState(fresh);
  const { guesses, corrections } = stored.table === table ? stored : fresh;

  const corrected = correctedFields(guesses, corrections);
  const map = Array.from(corrected, ([field, columns]) => `${field}=${columns.join('+')}`);
  const asked = JSON.stringify([reading, memory, map, reloads]);

  useEffect(() => {
    const overtaken = new AbortController();
    const { signal } = overtaken;
    async function ask(): Promise<void> {
      const { mapping } = await runJob<{ mapping: MappingSummary }>(
        'mapping',
        { name, ...reading, ...memory, map },
        { body, signal },
      );
      if (signal.aborted) return;
      // A column that a correction set free may be guessed for another field, which is then corrected in turn.
      const guessed = mapping.columns.filter(({ field }) => field && !corrected.has(field));
      store((now) => ({
        table,
        corrections: now.table === table ? now.corrections : [],
        guesses: [...guesses.filter(({ field }) => field && corrected.has(field)), ...guessed],
      }));
      setAnswer({ asked, mapping });
    }
    const fail = (error: Error): unknown =>
      signal.aborted ||
      setAnswer(({ mapping }) => ({ asked, error, mapping: map.length > 0 ? mapping : undefined }));
    const timer = setTimeout(() => ask().catch(fail), answer.asked ? PAUSE_MS : 0);
    return () => {
      clearTimeout(timer);
      overtaken.abort();
    };
  }, [asked]);

  const columns = answer.mapping?.columns.map((column) => {
    const given = [...corrected].find(([, names]) => names.includes(column.name))?.[0];
    const isFreed = column.field && corrected.has(column.field);
    return { ...column, field: given ?? (isFreed ? null : column.field) };
  });
  const isNameless = answer.mapping?.kind === 'feed' && !columns?.some(({ field }) => field === 'name');
  return {
    mapping: answer.mapping && columns && { ...answer.mapping, columns },
    map: isNameless && !corrected.has('name') ? [...map, 'name='] : map,
    error: answer.asked === asked ? answer.error : undefined,
    loading: answer.asked !== asked,
    correct: (correction) =>
      store({
        table,
        guesses,
        corrections: [...corrections.filter((each) => each.name !== correction.name), correction],
      }),
    reload: () => setReloads(reloads + 1),
  };
}
