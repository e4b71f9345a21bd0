import { setTimeout as sleep } from 'node:timers/promises';
import { unavailable } from '../../base/errors.js';
import { within } from '../../base/time.js';
import { LEASE_MS } from '../options.js';
import type { Follower, Synced } from './follower.js';

/**
 * The reader's side. Resolves to true once the floors may be trusted, or to false if they
 * may not and `staleIfError` allows serving all the same.
 */
export async function awaitLease(follower: Follower, staleIfError: number): Promise<boolean> {
  const mayDegrade = (): boolean => follower.lease > -staleIfError;
  if (follower.lease > 0) return true;
  if (follower.failure && mayDegrade()) return false;
  try {
    // A sync that starts now has seen every write that answered before this read.
    await follower.sync();
    return true;
  } catch (error) {
    if (mayDegrade()) return false;
    throw unavailable('The database is unreachable, so cached data cannot be verified.', error);
  }
}

/**
 * The writer's side, called after the commit. Resolves when every node that holds a lease has
 * applied the write. At worst that is one lease: any lease held by then began after the commit.
 */
export async function awaitNodes(follower: Follower, alone: boolean): Promise<void> {
  const end = performance.now() + LEASE_MS;
  const left = (): number => end - performance.now();
  let target: Synced | undefined;

  for (let pause = 0; left() > 0; pause = Math.min(pause * 1.5 + 0.5, 50)) {
    if (pause > 1) await sleep(Math.min(pause, left()));
    const now = await within(left(), follower.sync(), () => new Error('lease over')).catch(() => undefined);
    if (!now) continue;
    if (now.history !== target?.history) target = now;
    // A new history starts with an empty registry, while leases from the old one may still run.
    const registryIsComplete = alone || performance.now() - now.history.seenAt > LEASE_MS;
    if (registryIsComplete && (now.slowestPeer ?? target.head) >= target.head) return;
  }
}

/** For a program that commits on its own connection: after this, every node serves what it wrote. */
export async function waitOutLease(): Promise<void> {
  const end = performance.now() + LEASE_MS;
  while (performance.now() < end) await sleep(end - performance.now());
}
