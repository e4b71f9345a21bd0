import { expect, test } from 'vitest';
import { launchBrowser } from '../support/browser.js';
import { ADMIN_TOKEN } from '../support/client.js';
import { testStack } from '../support/fixtures.js';
import { startNginx } from '../support/nginx.js';
import { tour } from './tour.js';

test('both pages work behind nginx, with their requests spread over two nodes', async () => {
  const { scope, nodes } = await testStack({ shops: 0, nodes: 2, env: { TRUST_PROXY: '1' } });
  const nginx = await startNginx(scope, { fixed: nodes.map(({ url }) => new URL(url).host) });
  await tour(await launchBrowser(scope), nginx.url, ADMIN_TOKEN);
  for (const node of nodes) expect(await node.metric('requests_total{status="200"}')).toBeGreaterThan(0);
});
