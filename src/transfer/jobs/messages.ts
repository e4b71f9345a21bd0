import type { Loan } from '../../db/lending.js';
import type { ExportOptions } from '../export.js';
import type { ImportOptions } from '../plan.js';
import type { RunOptions, Stake } from '../run.js';
import type { JobFailure, JobProgress } from '../summary-types.js';

/** Who asked for a write. */
export type Asker = Pick<RunOptions, 'author' | 'keyId'>;

/** Work that a node gives to a process of its own. A `mapping` and an `import` come with a file. */
export type Job =
  | { kind: 'mapping'; options: ImportOptions }
  | { kind: 'import'; options: ImportOptions; asker: Asker }
  | { kind: 'undo'; importId: string; asker: Asker }
  | { kind: 'export'; options: ExportOptions };

/** The descriptor under which that process has the file. */
export const FILE_DESCRIPTOR = 4;

/** The first message to it. */
export interface Order {
  job: Job;
  loan: Loan;
}

/** A result is JSON text, so that the node has nothing to parse. */
export type Outcome = { result: string } | { failure: JobFailure };

/** What it tells the node. An export's data comes on standard output. */
export type News = { progress?: JobProgress; stake?: Stake; outcome?: Outcome };
