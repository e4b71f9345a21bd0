// The package's own types do not resolve under NodeNext. This is the part that is used.
declare module 'redlock' {
  import type { Cluster, Redis } from 'ioredis';

  export class ResourceLockedError extends Error {}

  export class ExecutionError extends Error {
    readonly attempts: Promise<{ votesAgainst: Map<unknown, Error> }>[];
  }

  export interface Lock {
    release(): Promise<unknown>;
  }

  export default class Redlock {
    constructor(
      clients: (Redis | Cluster)[],
      settings: { retryCount: number },
      scripts: Record<'acquireScript' | 'releaseScript', () => string>,
    );
    acquire(resources: string[], duration: number): Promise<Lock>;
  }
}
