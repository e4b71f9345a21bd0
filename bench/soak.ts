import { seeded } from '../test/support/random.js';
import { applyLoad } from './lib/load.js';
import { figure, memoryOf, printTable } from './lib/measure.js';
import { manyShops, oneShop, write } from './lib/requests.js';
import { stackOf, startServer } from './lib/servers.js';
import { shopOf } from './lib/shops.js';
import { zipf } from './lib/skew.js';

const [SHOPS, MINUTES] = [1_000_000, 10];

/** Memory over ten minutes of traffic that keeps every bounded structure full and turning over. */
export default async function soak(scope, postgres) {
  const stack = await stackOf(scope, postgres, SHOPS);
  const { url, process } = await startServer(scope, stack, undefined, { TRUST_PROXY: '1' });
  const random = seeded(1);
  const id = zipf(SHOPS, random);

  const newDocumentFromNewClient = () => {
    const [alias, shop] = [`a${random.below(1e9)}`, id()];
    return {
      body: `{"query":"{ ${alias}: shop(id: ${shop}) { name } }"}`,
      headers: `x-forwarded-for: 10.${random.below(256)}.${random.below(256)}.${random.below(256)}\r\n`,
      expected: () => ({ [alias]: { name: shopOf(shop).name } }),
    };
  };
  const next = () => {
    const draw = random.next();
    if (draw < 0.01) return write(id(), random.below(1e9));
    if (draw < 0.03) return manyShops(Array.from({ length: 50 }, id));
    if (draw < 0.08) return { ...oneShop(SHOPS + 1 + random.below(1e9)), expected: () => ({ shop: null }) };
    return draw < 0.13 ? newDocumentFromNewClient() : oneShop(id());
  };

  const minutes = [];
  while (minutes.length < MINUTES) {
    const samples = [];
    const watch = setInterval(() => samples.push(memoryOf(process.pid, 'VmRSS')), 500);
    const { length } = await applyLoad(url, next, 60).finally(() => clearInterval(watch));
    minutes.push({ requests: length, highest: Math.max(...samples) });
    console.log(
      `Minute ${minutes.length}: ${figure(length)} requests, up to ${figure(Math.max(...samples))} MB`,
    );
  }
  printTable(
    ['Minute', ...minutes.map((_, index) => index + 1)],
    [['Highest MB', ...minutes.map(({ highest }) => figure(highest))]],
  );
  console.log(
    `${figure(minutes.reduce((sum, { requests }) => sum + requests, 0))} requests, peak ${figure(memoryOf(process.pid))} MB`,
  );
}
