import type { IncomingMessage } from 'node:http';
import type { Changes } from '../../cache/index.js';
import { keyTracking } from '../../catalog/keys.js';
import type { ClientAddress } from '../limits/client-address.js';
import type { Admission, Gate } from '../limits/gate.js';

/** A browser cannot give a WebSocket headers, so clients put them in the first message: at its top, or under `headers`. */
export function authorizationIn(parameters: unknown): string | undefined {
  const entries = (value: unknown): [string, unknown][] =>
    value instanceof Object ? Object.entries(value) : [];
  const headers = (parameters as { headers?: unknown } | undefined)?.headers;
  const [, value] =
    [...entries(parameters), ...entries(headers)].find(([name]) => name.toLowerCase() === 'authorization') ??
    [];
  return typeof value === 'string' ? value : undefined;
}

/** Who is on a connection. An API key may be revoked while that lasts. */
export class Credentials {
  private constructor(
    private readonly address: ClientAddress,
    private readonly authorization: string | undefined,
    private readonly gate: Gate,
    private readonly changes: Changes,
    readonly admission: Admission,
    /** The token was good up to this change. */
    private stamp: number,
  ) {}

  /** Rejects if a key cannot be checked. */
  static async of(req: IncomingMessage, gate: Gate, changes: Changes): Promise<Credentials> {
    const { stamp } = changes;
    const admission = await gate.admit(req, performance.now());
    return new Credentials(gate.addressOf(req), req.headers.authorization, gate, changes, admission, stamp);
  }

  /** False from a change to any key until `check` has passed. */
  get areCurrent(): boolean {
    return !this.admission.viewer || !this.changes.hasTableChanged(keyTracking, this.stamp);
  }

  /** Whether the token still has its role. Rejects if that cannot be told. */
  async check(): Promise<boolean> {
    const { stamp } = this.changes;
    const { viewer } = await this.gate.identify(this.authorization);
    if (viewer?.role !== this.admission.viewer?.role) return false;
    this.stamp = stamp;
    return true;
  }

  /** Counts one operation against the client's limits. */
  admit(): Admission {
    return this.gate.admitAgain(this.address, this.admission, performance.now());
  }
}
