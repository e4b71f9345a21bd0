import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tooNewInScripts, tooNewInStyles } from './compatibility.js';

const TOO_NEW = {
  'AbortSignal.any([])': 'api.AbortSignal.any_static',
  'const { any } = AbortSignal': 'api.AbortSignal.any_static',
  'globalThis.AbortSignal.any([])': 'api.AbortSignal.any_static',
  "document.querySelector('a')?.checkVisibility()": 'api.Element.checkVisibility',
  'document.body.moveBefore(document.body, null)': 'api.Element.moveBefore',
  "URL.canParse('')": 'api.URL.canParse_static',
  'requestIdleCallback(() => {})': 'api.Window.requestIdleCallback',
  'window.requestIdleCallback(() => {})': 'api.Window.requestIdleCallback',
  "new Intl.Segmenter('en')": 'javascript.builtins.Intl.Segmenter',
  'for await (const _ of new ReadableStream());': 'api.ReadableStream.@@asyncIterator',
  '<div popover="auto" />': 'html.global_attributes.popover',
};

/** A browser that ignores these loses only a touch of polish. iOS has no cursor, for one. */
const COSMETIC = new RegExp(
  `^(selectors.selection|properties.(${[
    ...['cursor', 'resize', 'field-sizing', 'scrollbar-width', 'box-decoration-break', 'print-color-adjust'],
    ...['font-family.ui-monospace', '-webkit-user-drag', '-webkit-tap-highlight-color'],
  ].join('|')}))`,
);

test('the scripts use nothing that the oldest browsers lack', () => {
  const samples = Object.keys(TOO_NEW).map((code, index) => [`pages/${index}.tsx`, `${code}\nexport {};`]);
  const found = tooNewInScripts(Object.fromEntries(samples));
  for (const [index, feature] of Object.values(TOO_NEW).entries()) {
    expect.soft(found.get(`${index}.tsx`)).toEqual([feature]);
    found.delete(`${index}.tsx`);
  }
  expect(found.size).toBeGreaterThan(100);
  expect(Object.fromEntries([...found].filter(([, features]) => features.length > 0))).toEqual({});
});

test('the built style sheets use nothing that the oldest browsers lack', () => {
  expect(
    tooNewInStyles(
      'a { & b:popover-open { field-sizing: content; color: light-dark(red, tan); user-select: none } } @starting-style {}',
    ),
  ).toEqual([
    'selectors.nesting',
    'selectors.popover-open',
    'properties.field-sizing',
    'properties.field-sizing.content',
    'types.color.light-dark',
    'properties.user-select',
    'at-rules.starting-style',
  ]);
  const sheets = readdirSync('dist/pages/assets').filter((name) => name.endsWith('.css'));
  expect(sheets.length).toBeGreaterThan(1);
  const found = sheets.flatMap((name) => tooNewInStyles(readFileSync(`dist/pages/assets/${name}`, 'utf8')));
  expect(found.filter((feature) => !COSMETIC.test(feature))).toEqual([]);
});
