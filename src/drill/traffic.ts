import type { DrillNode } from './contenders.js';

/** Spreads reads and writes over the nodes, and checks each read against the writes that answered before it began. */
export class Traffic {
  reads = 0;
  stale = 0;
  errors = 0;
  private readonly acknowledged = new Map<number, number>();
  private turn = 0;

  constructor(readonly nodes: DrillNode[]) {}

  async read(id: number): Promise<void> {
    const mustSee = this.acknowledged.get(id) ?? 0;
    this.reads++;
    try {
      if (((await this.nextNode().read(id)) ?? 0) < mustSee) this.stale++;
    } catch {
      this.errors++;
    }
  }

  async write(id: number): Promise<void> {
    try {
      this.acknowledged.set(id, await this.nextNode().write(id));
    } catch {
      this.errors++;
    }
  }

  /** Reads each id once, with this many clients at a time. */
  async readAll(ids: number[], clients: number): Promise<void> {
    const waiting = ids.values();
    const client = async (): Promise<void> => {
      for (const id of waiting) await this.read(id);
    };
    await Promise.all(Array.from({ length: clients }, client));
  }

  private nextNode(): DrillNode {
    return this.nodes[this.turn++ % this.nodes.length] as DrillNode;
  }
}
