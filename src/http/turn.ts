/**
 * Holds jobs until the event loop has read all its sockets, then runs them together. Each reply
 * otherwise wakes its client on its own, and that costs more than making a cached one.
 */
export class Turn {
  private jobs: (() => void)[] = [];

  add(job: () => void): void {
    if (this.jobs.push(job) === 1) setImmediate(() => this.run());
  }

  private run(): void {
    const { jobs } = this;
    this.jobs = [];
    for (const job of jobs) job();
  }
}
