const LEASE_MS = 1000;

/**
 * Knows, for each fact, the highest value that some write has acknowledged. Every fact only
 * rises: a shop's version, the number of shops created, and whether one has been deleted.
 */
export class Checker {
  stale = [];
  /** Reads that had an acknowledged write to be compared with. */
  compared = 0;
  private floors = new Map();
  private maturing = [];

  acknowledge(fact, value) {
    this.floors.set(fact, Math.max(this.floorOf(fact), value));
  }

  /** Plain SQL is promised to show one lease after its commit. */
  acknowledgeAfterLease(fact, value) {
    this.maturing.push({ fact, value, at: performance.now() + LEASE_MS });
  }

  /** The highest value that has been acknowledged. */
  floorOf(fact) {
    return this.floors.get(fact) ?? 0;
  }

  /** Call before sending a read. Returns the function to call with the values it saw, in the same order. */
  begin(facts) {
    while (this.maturing[0]?.at <= performance.now()) {
      const { fact, value } = this.maturing.shift();
      this.acknowledge(fact, value);
    }
    const floors = facts.map((fact) => this.floorOf(fact));
    return (values) => {
      if (floors.some(Boolean)) this.compared++;
      facts.forEach((fact, index) => {
        if (!(values[index] >= floors[index]))
          this.stale.push(`${fact} read as ${values[index]} after ${floors[index]} was acknowledged`);
      });
    };
  }
}
