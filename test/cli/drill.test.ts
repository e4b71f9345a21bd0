import { expect, test } from 'vitest';
import { postgresPort, testScope } from '../support/fixtures.js';
import { databaseUrl } from '../support/postgres.js';
import { FaultProxy } from '../support/proxy.js';
import { breakwater } from '../support/stack.js';

test('the drill shows both contenders in five scenarios, and leaves the configured servers alone', {
  timeout: 120_000,
}, async () => {
  const configured = await new FaultProxy(postgresPort).listen(testScope());
  const env = {
    DATABASE_URL: databaseUrl(configured.port, 'none'),
    REDIS_URL: `redis://127.0.0.1:${configured.port}`,
  };
  const { code, stdout } = await breakwater(['drill'], env);
  expect([code, configured.roundTrips]).toEqual([0, 0]);

  const outcomes = (name) =>
    [...stdout.matchAll(new RegExp(`^  ${name} +(.*)`, 'gm'))].map(([, row]) => {
      const [reads, queries, atOnce, stale, errors] = row.replaceAll(',', '').split(/ +/).map(Number);
      return { reads, queries, atOnce, stale, errors };
    });
  const [plain, ours] = [outcomes('cache-aside'), outcomes('Breakwater')];
  expect(ours.map(({ stale, errors }) => stale + errors)).toEqual([0, 0, 0, 0, 0]);
  expect(plain.map(({ stale }) => stale > 0)).toEqual([false, false, false, true, true]);
  for (const index of [0, 1, 2, 3]) expect(ours[index].queries * 10).toBeLessThan(plain[index].queries);
});
