import { STATUSES, type Status } from '../../catalog/hours/status.js';
import { type Mask, maskOf } from './masks.js';

/** Each shop's status, as its place in `STATUSES`. */
export class Statuses {
  /** By the bits of some statuses. A locator asks for the same ones in every request. */
  private readonly masks: Mask[] = [];

  constructor(private readonly statusOfRow: Uint8Array) {}

  anyOf(statuses: readonly Status[]): Mask {
    const { masks, statusOfRow } = this;
    let wanted = 0;
    for (const status of statuses) wanted |= 1 << STATUSES.indexOf(status);
    const mask =
      masks[wanted] ??
      maskOf(statusOfRow.length, (row) => (wanted & (1 << (statusOfRow[row] as number))) !== 0);
    masks[wanted] = mask;
    return mask;
  }
}
