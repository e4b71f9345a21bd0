import { chmodSync, chownSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDatabase } from '../../src/cli/database.js';
import { readSettings } from '../../src/cli/settings.js';
import { fileScope, postgresPort } from '../support/fixtures.js';
import { databaseUrl, startPostgres } from '../support/postgres.js';
import { run, scratchFolder, unprivileged } from '../support/processes.js';

const scope = fileScope();
const owner = unprivileged();
const folder = scratchFolder(scope, owner);

async function certificate(name) {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const made = await run('openssl', [
    ...['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '2', '-subj', '/CN=localhost'],
    ...['-out', cert, '-keyout', key],
  ]);
  expect(made.code).toBe(0);
  chmodSync(key, 0o600);
  if (owner.uid) chownSync(key, owner.uid, owner.gid);
  return { cert, key };
}

const [own, other] = await Promise.all([certificate('own'), certificate('other')]);
const rules = join(folder, 'pg_hba.conf');
writeFileSync(rules, 'hostssl migrated postgres all reject\nhost all all all trust\n');
const { port } = await startPostgres(scope, [
  ...['fsync=off', `hba_file=${rules}`],
  ...['ssl=on', `ssl_cert_file=${own.cert}`, `ssl_key_file=${own.key}`],
]);
const secure = databaseUrl(port, 'migrated');
const plain = databaseUrl(postgresPort, 'migrated');
const admitsOnlyPlain = databaseUrl(port, 'migrated', 'postgres');

async function ask(DATABASE_URL, expression) {
  const { database } = await openDatabase(readSettings({ DATABASE_URL }));
  const pool = database.open({ connections: 1 });
  const [{ answer }] = await pool.query(`select (${expression}) as answer`);
  await pool.close(1000);
  return answer;
}
const usesTls = (url) => ask(url, 'select ssl from pg_stat_ssl where pid = pg_backend_pid()');

test('TLS is preferred, and done without where the server lacks or refuses it', async () => {
  expect(await usesTls(secure)).toBe(true);
  expect(await usesTls(`${secure}?sslmode=verify-ca&sslrootcert=${own.cert}`)).toBe(true);
  expect(await usesTls(`${secure}?sslmode=disable&sslrootcert=${folder}/absent`)).toBe(false);
  expect(await usesTls(plain)).toBe(false);
  expect(await usesTls(admitsOnlyPlain)).toBe(false);
});

test("other clients' parameters stop nothing, and the server's own still arrive", async () => {
  const foreign =
    'keepalives=1&keepalives_idle=30&connection_limit=5&pool_timeout=2&schema=public&channel_binding=prefer' +
    '&gssencmode=disable&sslcompression=0&connect_timeout=10&supa=base-pooler.x&client_encoding=LATIN1&datestyle=German';
  const settings =
    "concat_ws(' ', current_setting('work_mem'), current_setting('client_encoding'), current_setting('DateStyle'))";
  expect(await ask(`${secure}?${foreign}&options=-c%20work_mem%3D7MB`, settings)).toBe('7MB UTF8 ISO, MDY');
  expect(await usesTls(`${secure}?${foreign}&pgbouncer=true`)).toBe(true);
});

test('a URL that asks for security gets it or fails', async () => {
  for (const [url, cause] of [
    [`${plain}?sslmode=require`, 'does not support SSL'],
    [`${plain}?SslMode=Require`, 'does not support SSL'],
    [`${plain}?requiressl=1`, 'does not support SSL'],
    [`${plain}?sslrootcert=${own.cert}`, 'does not support SSL'],
    [`${admitsOnlyPlain}?sslmode=require`, 'pg_hba.conf rejects'],
    [`${secure}?sslmode=verify-full`, 'self-signed'],
    [`${secure}?ssl=true`, 'self-signed'],
    [`${secure}?sslmode=require&sslaccept=strict`, 'self-signed'],
    [`${secure}?sslmode=require&sslrootcert=${other.cert}`, 'self-signed'],
    [`${secure}?sslmode=verify-full&sslrootcert=${own.cert}`, 'does not match'],
    [`${secure}?sslrootcert=${folder}/absent`, 'no such file'],
    [`${secure}?channel_binding=require`, 'channel_binding is require'],
    [`${secure}?sslmode=verify_full`, 'sslmode must be one of'],
    [`${secure}?sslcrl=revoked.pem`, '"sslcrl" is not supported'],
    [`${secure}?gssencmode=require`, '"gssencmode" is not supported'],
  ]) {
    await expect(usesTls(url), url).rejects.toThrow(new RegExp(`DATABASE_URL: .*${cause}`));
  }
});
