import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { pathOf } from './programs.js';

/**
 * Where there is no headless shell, Chromium would load its address bar's menus, as two more pages, for each visitor.
 * This list replaces Playwright's, so it repeats those of them that matter here.
 */
const UNUSED_FEATURES = [
  ...['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup'],
  ...['AimEnabled', 'MediaRouter', 'NetworkTimeServiceQuerying', 'OptimizationHints', 'PreconnectToSearch'],
  ...[
    'AvoidUnnecessaryBeforeUnloadCheckSync',
    'DestroyProfileOnBrowserClose',
    'HttpsUpgrades',
    'PaintHolding',
  ],
];

/** Starts Chromium, for the tests of one file to share. */
export async function launchBrowser(scope) {
  const browser = await chromium.launch({
    executablePath: pathOf('chromium'),
    args: [`--disable-features=${UNUSED_FEATURES}`],
  });
  scope.defer(() => browser.close());

  return {
    /**
     * Opens `url` as a new visitor, until the test ends. The test fails on an uncaught error, a breach of
     * the content security policy, or a request to an origin that is neither the page's nor in `allow`.
     * Addresses that match a pattern in `block` fail to load. `clock` installs Playwright's, at a date or at the present.
     * `script` runs before each document's own. Other options are those of Playwright's `newContext`.
     */
    async open(url, { allow = [], block = [], clock, script, ...options } = {}) {
      // Without a graphics card, each frame costs in proportion to its pixels.
      const context = await browser.newContext({ viewport: { width: 1024, height: 680 }, ...options });
      context.setDefaultTimeout(20_000);
      const origins = [new URL(url).origin, ...allow];
      const problems = [];
      context.on('weberror', (error) => problems.push(error.error().stack));
      context.on('console', (message) => {
        if (/Content Security Policy/.test(message.text())) problems.push(message.text());
      });
      context.on('request', (request) => {
        if (!origins.includes(new URL(request.url()).origin)) problems.push(`It fetched ${request.url()}`);
      });
      onTestFinished(async () => {
        await context.close();
        expect(problems).toEqual([]);
      });
      const page = await context.newPage();
      if (block.length > 0) {
        // Playwright's own routing would turn the browser's cache off.
        const session = await context.newCDPSession(page);
        await session.send('Network.enable');
        await session.send('Network.setBlockedURLs', { urls: block });
      }
      if (clock) await page.clock.install(clock === true ? {} : { time: clock });
      if (script) await page.addInitScript(script);
      await page.goto(url);
      return page;
    },
  };
}

export async function signIn(page, token) {
  await page.getByLabel('Key', { exact: true }).fill(token);
  await page.getByRole('button', { name: 'Sign in' }).click();
}

/** Waits for an element's text, as in `await textOf(locator).toContain('x')`. */
export const textOf = (locator) => expect.poll(async () => (await locator.allInnerTexts()).join('\n'));
