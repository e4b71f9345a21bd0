import type { Logger } from '../base/log.js';
import { describeError } from '../db/errors.js';

/** All that a client is told of a fault of ours. */
export const INTERNAL = {
  message: 'Internal server error',
  extensions: { code: 'INTERNAL_SERVER_ERROR' },
} as const;

/** Logs and counts the faults of ours. Most are sent with status 200, so no count of statuses shows them. */
export class InternalErrors {
  count = 0;

  constructor(private readonly logger: Logger) {}

  report(error: unknown, fields: object = {}): void {
    this.count++;
    this.logger.error({ ...fields, error: describeError(error) }, 'internal error');
  }
}
