import type { Status } from '../catalog/hours/status.js';
import type { Bounds } from './area.js';
import type { TagField } from './index/tags.js';
import type { Point } from './sphere.js';
import type { Query } from './text/query.js';

/** One thing that a shop must meet. It is data: `matchesOf` turns it into a test. */
export type Condition =
  | { kind: 'typed'; query: Query }
  | { kind: 'nameContains'; phrase: string }
  | { kind: 'anyTag' | 'noTag'; field: TagField; values: readonly string[] }
  /** A shop with no value meets neither kind of limit. */
  | { kind: 'atLeast'; column: 'rating' | 'reviews' | 'price'; limit: number }
  | { kind: 'atMost'; column: 'price'; limit: number }
  | { kind: 'open'; at: number }
  | { kind: 'near'; point: Point; meters: number | undefined }
  | { kind: 'inside'; bounds: Bounds }
  | { kind: 'updated'; since: number }
  | { kind: 'status'; statuses: readonly Status[] }
  | { kind: 'hidden' | 'located'; is: boolean }
  /** For what the index does not hold, and Postgres has found. */
  | { kind: 'among'; ids: BigInt64Array };
