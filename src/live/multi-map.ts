/** Sets of values by key. Most keys have one value, which is kept without a Set around it. */
export class MultiMap<Value extends object> {
  private readonly values = new Map<string, Value | Set<Value>>();

  has(key: string): boolean {
    return this.values.has(key);
  }

  get isEmpty(): boolean {
    return this.values.size === 0;
  }

  get(key: string): Iterable<Value> {
    const held = this.values.get(key);
    return held instanceof Set ? held : held ? [held] : [];
  }

  add(key: string, value: Value): void {
    const held = this.values.get(key);
    if (held instanceof Set) held.add(value);
    else this.values.set(key, held ? new Set([held, value]) : value);
  }

  delete(key: string, value: Value): void {
    const held = this.values.get(key);
    if (held instanceof Set ? held.delete(value) && held.size === 0 : held === value) this.values.delete(key);
  }
}
