import type { Checkpoint } from './epoch.js';
import type { Follower } from './follower.js';

/**
 * The highest number that a stamp from Redis may have, given that one has `claimed`. A node that is a moment
 * ahead stamps with a number that this one has yet to read, and then a sync finds it in the log. A number
 * that the log lacks would outlast every later change. Undefined if the log cannot be asked.
 */
export async function highestRealNumber(
  follower: Follower,
  { identity }: Checkpoint,
  claimed: number,
): Promise<number | undefined> {
  try {
    if (claimed > follower.progress.seq) await follower.sync('report');
  } catch {
    return undefined;
  }
  const { progress } = follower;
  return progress.identity === identity ? progress.seq : undefined;
}
