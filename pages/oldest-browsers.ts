/** The build lowers syntax and CSS to these, and a test holds the rest of the pages to them. docs/guide/locator.md states them. */
export const OLDEST_BROWSERS = { chrome: '111', edge: '111', firefox: '121', safari: '16.4', ios: '16.4' };
