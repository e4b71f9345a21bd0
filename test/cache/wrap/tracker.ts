import { relations, sql } from 'drizzle-orm';
import { drizzle as overPg } from 'drizzle-orm/node-postgres';
import {
  bigint,
  boolean,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  timestamp,
  varchar,
} from 'drizzle-orm/pg-core';
import { drizzle as overPostgresJs } from 'drizzle-orm/postgres-js';
import pg from 'pg';
import postgres from 'postgres';

/* A task tracker with two tenants. A private task is seen only by the users that it is shared with. */

export const users = pgTable('users', {
  id: integer().primaryKey(),
  name: text(),
  karma: bigint({ mode: 'bigint' }),
  passwordHash: text(),
});
export const projects = pgTable('projects', {
  id: integer().primaryKey(),
  tenantId: integer(),
  code: varchar({ length: 20 }),
  extra: jsonb(),
});
export const tasks = pgTable('tasks', {
  id: integer().primaryKey(),
  tenantId: integer(),
  projectId: integer(),
  ownerId: integer(),
  title: text(),
  isPrivate: boolean(),
  deletedAt: timestamp({ withTimezone: true }),
});
export const shares = pgTable('shares', { taskId: integer(), userId: integer() }, (table) => [
  primaryKey({ columns: [table.taskId, table.userId] }),
]);
export const visits = pgTable('visits', { userId: integer() });

const schema = {
  users,
  projects,
  tasks,
  shares,
  ofUsers: relations(users, ({ many }) => ({ tasks: many(tasks) })),
  ofProjects: relations(projects, ({ many }) => ({ tasks: many(tasks) })),
  ofTasks: relations(tasks, ({ one, many }) => ({
    project: one(projects, { fields: [tasks.projectId], references: [projects.id] }),
    owner: one(users, { fields: [tasks.ownerId], references: [users.id] }),
    shares: many(shares),
  })),
  ofShares: relations(shares, ({ one }) => ({
    task: one(tasks, { fields: [shares.taskId], references: [tasks.id] }),
  })),
};

export const tables = {
  users: { table: users, collections: { names: [users.name] }, secret: [users.passwordHash] },
  projects: { table: projects, unique: { byCode: projects.code }, lists: { byTenant: projects.tenantId } },
  tasks: {
    table: tasks,
    lists: {
      byTenant: tasks.tenantId,
      byProject: { by: tasks.projectId, where: sql`${tasks.deletedAt} is null` },
      byPrivacy: [tasks.ownerId, tasks.isPrivate],
    },
    collections: { owners: { groupBy: tasks.ownerId, columns: [tasks.tenantId, tasks.isPrivate] } },
  },
  shares: { table: shares, lists: { byUser: shares.userId, byTask: shares.taskId } },
};

export const creation = (role) => `
  create table users (id int primary key, name text, karma bigint, password_hash text);
  create table projects (id int primary key, tenant_id int, code varchar(20), extra jsonb);
  create table tasks (id int primary key, tenant_id int, project_id int references projects on delete cascade,
    owner_id int references users on delete set null, title text, is_private boolean, deleted_at timestamptz);
  create table shares (task_id int references tasks on delete cascade on update cascade, user_id int, primary key (task_id, user_id))
    partition by range (user_id);
  create table shares_low partition of shares for values from (minvalue) to (3);
  create table shares_high partition of shares default;
  create view open_tasks with (security_invoker) as select * from tasks where deleted_at is null;

  create table visits (user_id int);
  create function reward() returns trigger language plpgsql as
    'begin update users set karma = karma + 1 where id = new.user_id; return null; end';
  create constraint trigger reward after insert on visits initially deferred for each row execute function reward();

  alter table projects enable row level security;
  alter table tasks enable row level security;
  create policy tenant on projects using (tenant_id = (select nullif(current_setting('app.tenant', true), '')::int));
  create policy tenant on tasks as restrictive using (tenant_id = current_setting('app.tenant')::int);
  create policy public on tasks using (not is_private) with check (true);
  create policy shared on tasks for select
    using (exists (select from shares where task_id = tasks.id and user_id = current_setting('app.user')::int));
  grant all on all tables in schema public to ${role};
  grant ${role} to app;`;

export const FILL = `
  insert into users select n, 'User ' || n, n, 'hash-' || n from generate_series(1, 4) n on conflict do nothing;
  insert into projects select n, 1 + n % 2, 'p' || n, '{"tags": ["a"]}' from generate_series(1, 4) n on conflict do nothing;
  insert into tasks select n, 1 + (1 + n % 4) % 2, 1 + n % 4, 1 + n % 3, 'Task ' || n, n % 5 = 0, null
  from generate_series(1, 12) n on conflict do nothing;
  insert into shares values (5, 3), (10, 1), (2, 2) on conflict do nothing`;

export const DRIVERS = {
  'node-postgres': (url) =>
    overPg(
      new pg.Pool({ connectionString: url }).on('error', () => {}),
      { schema, casing: 'snake_case' },
    ),
  'postgres.js': (url) =>
    overPostgresJs(postgres(url, { onnotice: () => {} }), { schema, casing: 'snake_case' }),
};

/** What `wrap` must equal: the plain instance, in a transaction that has the settings. */
export const plainly = (db, settings, work) =>
  db.transaction(async (tx) => {
    for (const [name, value] of Object.entries(settings))
      await tx.execute(sql`select set_config(${name}, ${String(value)}, true)`);
    return work(tx);
  });
