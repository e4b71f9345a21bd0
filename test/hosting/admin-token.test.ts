import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { readSettings } from '../../src/cli/settings.js';
import { range } from '../support/client.js';

const inProduction = (ADMIN_TOKEN) =>
  readSettings({ NODE_ENV: 'production', DATABASE_URL: 'postgres://host/shops', ADMIN_TOKEN });

test.each([
  'admin',
  'k3J9x0Qz',
  'a'.repeat(64),
  'hunter2'.repeat(6),
  '12345678901234567890123456789012',
  'abcdefghijklmnopqrstuvwxyz',
  'please-change-this-admin-token-in-production',
])('production refuses the token %s, and says how to make one', (token) => {
  expect(() => inProduction(token)).toThrow(/^ADMIN_TOKEN .* openssl rand -hex 24$/);
  expect(readSettings({ ADMIN_TOKEN: token }).ADMIN_TOKEN).toBe(token);
});

test('production takes random tokens, and no token', () => {
  for (const seed of range(0, 2000)) {
    const bytes = createHash('md5').update(String(seed)).digest();
    for (const token of [bytes.toString('hex'), bytes.toString('base64url')]) inProduction(token);
  }
  inProduction(undefined);
});
