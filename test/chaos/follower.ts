import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { ADMIN_TOKEN, range } from '../support/client.js';
import { exactCopy, Follower } from '../support/follower.js';
import { until } from '../support/processes.js';
import { SHOPS } from './traffic.js';

const PAUSE_MS = 150;
const IDS = range(1, SHOPS).map(String);
const FACTS = IDS.map((id) => `shop ${id}`);

/** Follows the change feed on each node in turn. Whenever it has caught up, its copy must have every acknowledged write. */
export function startFollower({ nodes, sql }, checker, failures) {
  const follower = new Follower(ADMIN_TOKEN);
  let [turn, caughtUp, isStopped] = [0, 0, false];
  const catchUp = async () => {
    const check = checker.begin(FACTS);
    // As the guide says, a call that fails is followed by another.
    if (
      !(await follower.catchUp(nodes[turn++ % nodes.length]).then(
        () => true,
        () => false,
      ))
    )
      return false;
    check(IDS.map((id) => follower.shops.get(id)?.version));
    return ++caughtUp;
  };
  const following = (async () => {
    for (; !isStopped; await sleep(PAUSE_MS)) await catchUp();
  })();

  return {
    /** Call it once the writes have ended. Gives how often it caught up. */
    async finish() {
      isStopped = true;
      await following;
      // A write whose outcome was unknown may still commit.
      const isExact = async () =>
        (await catchUp()) && isDeepStrictEqual(follower.shops, await exactCopy(sql, true));
      await until('an exact copy', isExact, 10_000).catch((error) => failures.push(error.message));
      if (follower.restarts > 0) failures.push('The follower had to start again, though no change was lost.');
      return caughtUp;
    },
  };
}
