import fc from 'fast-check';
import { Redis } from 'ioredis';
import { expect, test } from 'vitest';
import { readSettings } from '../../src/cli/settings.js';
import { isRedisUrl, parseRedisUrl } from '../../src/redis/url.js';

test.each([
  'redis://host',
  'redis://host:6380/',
  'rediss://user:p%40ss@my_host.example:6380/3',
  'redis://:p@ss:word@host',
  'redis://[::1]:6379?family=6&db=2',
  '/run/redis.sock?db=2',
  'redis+sentinel://a,b:26380/my%20primary',
  'rediss+sentinel://:x@a/name?sentinelUsername=u&sentinelPassword=p',
  'redis+cluster://a:1,[::1]:2/0',
])('%s is a Redis URL', (url) => {
  expect(readSettings({ REDIS_URL: url }).REDIS_URL).toBe(url);
});

test.each([
  'host:6379',
  'http://host',
  'redis://',
  'redis:///0',
  'redis://:6379',
  'redis://:secret@',
  'redis://:100%@host',
  'redis://%ff:secret@host',
  'redis://user:12#secret@host',
  'redis://user:12/secret@host',
  'redis://user:12?secret@host',
  'redis://ho st',
  'redis://[::g]',
  'redis://host:0',
  'redis://host:65536',
  'redis://host:port',
  'redis://host/one',
  'redis://host/-1',
  'redis://host/1/2',
  'redis://host?db=one',
  'redis://a,b',
  '//[',
  '/run/redis.sock?db=one',
  'redis+sentinel://a',
  'redis+sentinel://a/%',
  'redis+sentinel://a,/name',
  'redis+sentinel://a/name?sentinelPasword=secret',
  'redis+sentinel://a/name?sentinelPassword=100%',
  'redis+cluster://:100%@a',
  'redis+cluster://a:1,b:65536',
  'redis+cluster://a/1',
])('%s is refused with the name of the setting, and is not repeated', (url) => {
  expect(() => readSettings({ REDIS_URL: url })).toThrow(/^REDIS_URL must be (?!.*secret)/);
});

test('ioredis reads the URL of a single server as we do, whenever we accept it', () => {
  const piece = fc.constantFrom(...'a 1 0 : : @ @ / ? # % %40 %ff , [::1] . \\ = & é'.split(' '), ' ');
  const urls = fc.array(piece, { maxLength: 7 }).map((pieces) => `redis://${pieces.join('')}`);
  fc.assert(
    fc.property(urls.filter(isRedisUrl), (url) => {
      const { options } = new Redis(url, { lazyConnect: true });
      const { servers, login } = parseRedisUrl(url);
      expect([options.host, options.port, options.password ?? '']).toEqual([
        servers[0].host,
        servers[0].port,
        login.password,
      ]);
      expect(options.db).toBeGreaterThanOrEqual(0);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
