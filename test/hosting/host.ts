import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { migrate } from '../../src/catalog/migrate.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { ADMIN_TOKEN } from '../support/client.js';
import { postgresPort, testScope } from '../support/fixtures.js';
import { asSuperuser, connect, createDatabase, databaseUrl, startPgBouncer } from '../support/postgres.js';
import { scratchFolder } from '../support/processes.js';
import { serve } from '../support/stack.js';

/** The migrations of version 0.1.0. */
const FIRST_RELEASE = readMigrationFiles({ migrationsFolder: 'drizzle' }).slice(0, 4);

const [, DOCUMENTED_GRANTS] = /```sql\n(grant [^`]* to nodes;)\n```/.exec(
  readFileSync('docs/operate/postgres.md', 'utf8'),
);
export const grantsTo = (role) => DOCUMENTED_GRANTS.replaceAll(' to nodes;', ` to ${role};`);

/** Roles belong to the whole server, so one with a fixed name may be there already. */
export const ensureRole = (name, options = 'login') =>
  asSuperuser(
    postgresPort,
    `do $$ begin create role ${name} ${options}; exception when duplicate_object then null; end $$`,
  );

export async function newRole(options) {
  const name = `role_${randomBytes(4).toString('hex')}`;
  await ensureRole(name, options);
  return name;
}

/** A database that `app` owns, empty unless it has a template, to be set up as some host would. */
export async function testHost(template = 'template0') {
  const scope = testScope();
  const name = await createDatabase(scope, postgresPort, template);
  const url = (user) => databaseUrl(postgresPort, name, user);
  const as = (user) => connect(scope, url(user));
  return {
    scope,
    name,
    url,
    as,
    admin: (statements) => as('postgres').unsafe(statements),
    migrate: (user) => migrate(connectPostgres(url(user))),
    /** Migrates as the first release did. */
    migrateAsReleased: (user) =>
      as(user).begin(async (tx) => {
        await tx.unsafe(
          'create schema breakwater; create table breakwater.migrations (hash text primary key)',
        );
        for (const { sql, hash } of FIRST_RELEASE) {
          for (const statement of sql) await tx.unsafe(statement);
          await tx`insert into breakwater.migrations values (${hash})`;
        }
      }),
    /** The settings that reach it as this role. */
    async env(user = 'app', pooled = false) {
      const port = pooled ? await startPgBouncer(scope, postgresPort, { users: [user] }) : postgresPort;
      return { DATABASE_URL: databaseUrl(port, name, user), DATABASE_POOLED: pooled ? 'on' : 'off' };
    },
    serve: (env) => serve(scope, { PORT: '0', ADMIN_TOKEN, ...env }),
    file(fileName, text) {
      const path = join(scratchFolder(scope), fileName);
      writeFileSync(path, text);
      return path;
    },
  };
}
