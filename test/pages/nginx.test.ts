import { expect, test } from 'vitest';
import { launchBrowser } from '../support/browser.js';
import { ADMIN_TOKEN } from '../support/client.js';
import { testScope, testStack } from '../support/fixtures.js';
import { startNginx } from '../support/nginx.js';
import { oldBrowserScript } from './compatibility.js';
import { tour } from './tour.js';

test('both pages work behind nginx, with their requests spread over two nodes, and with no API that the oldest browsers lack', async () => {
  const [{ scope, nodes }, browser] = await Promise.all([
    testStack({ shops: 0, nodes: 2, env: { TRUST_PROXY: '1' } }),
    launchBrowser(testScope()),
  ]);
  const nginx = await startNginx(scope, { fixed: nodes.map(({ url }) => new URL(url).host) });
  const visitor = await tour(browser, nginx.url, ADMIN_TOKEN, { script: oldBrowserScript() });
  expect(
    await visitor.evaluate(
      '[AbortSignal.any, Object.groupBy, document.body.checkVisibility].filter(Boolean).length',
    ),
  ).toBe(0);
  for (const node of nodes) expect(await node.metric('requests_total{status="200"}')).toBeGreaterThan(0);
});
