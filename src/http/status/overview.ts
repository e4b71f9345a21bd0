// What `/status.json` answers. The console imports these types, so this file imports nothing.
// Every time is a number of milliseconds from now, since no two clocks need agree.

const TIERS = ['memory', 'bloom', 'redis', 'postgres'] as const;
export const CHARTED = [...TIERS, 'requests', 'failed'] as const;
export const COUNTERS = [
  ...CHARTED,
  'refused',
  'internalErrors',
  'queries',
  'refreshed',
  'lockWaits',
  'shed',
  'audited',
  'auditMismatches',
] as const;

export type Tier = (typeof TIERS)[number];
export type Counter = (typeof COUNTERS)[number];
export type Counts = Record<Counter, number>;

/** The traffic of one node, or of several together. */
export interface Figures {
  lastMinute: Counts;
  sinceStart: Counts;
  /** Each second of the last minute, newest first. */
  perSecond: Record<(typeof CHARTED)[number], number[]>;
  /** Empty without requests. `isOver` marks a time above the last bucket, whose bound `ms` then is. */
  latency: { percent: number; ms: number; isOver: boolean }[];
  /** `reads` is an estimate. */
  hotKeys: { key: string; reads: number }[];
}

export interface Health {
  uptime: number;
  /** `degraded` is without Postgres, but serving under `CACHE_STALE_IF_ERROR`. */
  database: 'up' | 'degraded' | 'down';
  /** How long ago its last sync began. */
  syncAge: number;
  /** The number of the last change that it has read. */
  applied: number;
  redis: 'up' | 'down' | 'none';
  memory: { entries: number; bytes: number };
  audits: boolean;
}

export interface NodeOverview {
  /** Names one run of a process. */
  id: string;
  name: string;
  /**
   * A `silent` node was killed, is frozen or has lost Postgres, and is `replaced` once another has started
   * for it. An `unknown` one cannot be asked about.
   */
  state: 'live' | 'silent' | 'replaced' | 'stopped' | 'unknown';
  /** How old its health and figures are. */
  age: number;
  /** How many changes it has yet to read, while it holds a lease. */
  behind: number | null;
  health: Health;
  figures: Figures;
}

export interface ListedBan {
  client: string;
  reason: 'MISSING_IDS' | 'WRONG_TOKENS';
  endsIn: number;
}

export interface Overview {
  /** The id of the node that answered. */
  answeredBy: string;
  /** False when that node could not read the others' reports. */
  isComplete: boolean;
  total: Figures;
  nodes: NodeOverview[];
  bans: ListedBan[];
}
