const MAX_RUNS = 256;
const MAX_RUNS_OF_CLIENT = 64;

/** It must not reject. */
export type Job = () => Promise<void>;

interface Line {
  readonly waiting: Set<Job>;
  running: number;
}

/** Bounds the runs that are under way, when one change concerns thousands. Clients take turns. */
export class RunQueue {
  private readonly lines = new Map<string, Line>();
  /** The clients that have a job and may start it, in the order of their turns. */
  private readonly ready = new Set<string>();
  private running = 0;

  /** Returns the function that takes the job back, unless it has started. */
  add(client: string, job: Job): () => void {
    const line = this.lines.get(client) ?? { waiting: new Set(), running: 0 };
    this.lines.set(client, line);
    line.waiting.add(job);
    this.advance(client, line);
    return () => {
      if (line.waiting.delete(job)) this.advance(client, line);
    };
  }

  private advance(client: string, line: Line): void {
    this.place(client, line);
    for (const next of this.ready) {
      if (this.running >= MAX_RUNS) return;
      this.ready.delete(next);
      this.start(next, this.lines.get(next) as Line);
    }
  }

  private start(client: string, line: Line): void {
    const job = line.waiting.values().next().value as Job;
    line.waiting.delete(job);
    line.running++;
    this.running++;
    this.place(client, line);
    void Promise.resolve()
      .then(job)
      .then(() => {
        line.running--;
        this.running--;
        this.advance(client, line);
      });
  }

  private place(client: string, { waiting, running }: Line): void {
    if (waiting.size > 0 && running < MAX_RUNS_OF_CLIENT) this.ready.add(client);
    else this.ready.delete(client);
    if (waiting.size + running === 0) this.lines.delete(client);
  }
}
