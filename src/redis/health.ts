const PROOF_LASTS_MS = 5000;

/**
 * Whether one Redis server does its job, judged by the last attempt to lock several keys on it. That
 * needs a script, a write and a batch. A read proves too little, since a read-only server answers it.
 */
export class Health {
  works = false;
  private recordedAt = Number.NEGATIVE_INFINITY;

  record(works: boolean): void {
    this.works = works;
    this.recordedAt = performance.now();
  }

  /** A node that has misses takes locks anyway, so only one that is warm or in doubt needs a probe. */
  get needsProbe(): boolean {
    return !this.works || performance.now() - this.recordedAt > PROOF_LASTS_MS;
  }
}
