import { and, desc, eq, relations, sql } from 'drizzle-orm';
import { boolean, integer, pgTable, serial, text, timestamp } from 'drizzle-orm/pg-core';

/* A task tracker, as an application would write it for Drizzle. */

export const [USERS, PROJECTS, TASKS] = [500, 100, 5000];

const users = pgTable('users', {
  id: integer().primaryKey(),
  name: text(),
  email: text(),
  seenAt: timestamp(),
});
const projects = pgTable('projects', { id: integer().primaryKey(), name: text(), createdAt: timestamp() });
export const tasks = pgTable('tasks', {
  id: integer().primaryKey(),
  projectId: integer(),
  ownerId: integer(),
  title: text(),
  isDone: boolean(),
  version: integer(),
  createdAt: timestamp(),
});
const comments = pgTable('comments', {
  id: serial().primaryKey(),
  taskId: integer(),
  authorId: integer(),
  body: text(),
});

export const schema = {
  users,
  projects,
  tasks,
  comments,
  ofTasks: relations(tasks, ({ one, many }) => ({
    owner: one(users, { fields: [tasks.ownerId], references: [users.id] }),
    comments: many(comments),
  })),
  ofComments: relations(comments, ({ one }) => ({
    task: one(tasks, { fields: [comments.taskId], references: [tasks.id] }),
  })),
};

export const tables = {
  users: { table: users, collections: { names: [users.name] } },
  projects,
  tasks: { table: tasks, lists: { byProject: tasks.projectId } },
  comments: { table: comments, lists: { byTask: comments.taskId } },
};

export const CREATION = `
  create table users (id int primary key, name text, email text, seen_at timestamp);
  create table projects (id int primary key, name text, created_at timestamp);
  create table tasks (id int primary key, project_id int, owner_id int, title text, is_done boolean, version int, created_at timestamp);
  create table comments (id serial primary key, task_id int, author_id int, body text);
  insert into users select n, 'User ' || n, 'user' || n || '@example.com', now() from generate_series(1, ${USERS}) n;
  insert into projects select n, 'Project ' || n, now() from generate_series(1, ${PROJECTS}) n;
  insert into tasks select n, 1 + n % ${PROJECTS}, 1 + n * 7 % ${USERS}, 'The title of task ' || n, n % 3 = 0, 0, to_timestamp(n)
  from generate_series(1, ${TASKS}) n;
  insert into comments (task_id, author_id, body) select 1 + n % ${TASKS}, 1 + n % ${USERS}, repeat(md5(n::text), 3)
  from generate_series(1, 3 * ${TASKS}) n;
  create index on tasks (project_id, created_at);
  create index on comments (task_id);
  analyze`;

/** By title: its share of the reads, and the read. Each takes a task, its project and a user. */
export const READS = {
  'A user by key': [25, (db, { user }) => db.select().from(users).where(eq(users.id, user))],
  'A task by key': [25, (db, { task }) => db.select().from(tasks).where(eq(tasks.id, task))],
  'A page of 20 tasks, joined to their owners': [
    20,
    (db, { project }) =>
      db
        .select({
          id: tasks.id,
          title: tasks.title,
          version: tasks.version,
          createdAt: tasks.createdAt,
          owner: users.name,
        })
        .from(tasks)
        .leftJoin(users, eq(users.id, tasks.ownerId))
        .where(eq(tasks.projectId, project))
        .orderBy(desc(tasks.createdAt))
        .limit(20),
  ],
  'A count': [
    10,
    (db, { project }) => db.$count(tasks, and(eq(tasks.projectId, project), eq(tasks.isDone, false))),
  ],
  'A relational query': [
    20,
    (db, { task }) =>
      db.query.tasks.findFirst({
        where: eq(tasks.id, task),
        with: { owner: { columns: { name: true } }, comments: { orderBy: desc(comments.id), limit: 5 } },
      }),
  ],
};

export const editTask = (db, task) =>
  db
    .update(tasks)
    .set({ version: sql`${tasks.version} + 1` })
    .where(eq(tasks.id, task))
    .returning({ id: tasks.id, version: tasks.version });

export const WRITES = [
  (db, { task }) => editTask(db, task),
  (db, { task, user }) =>
    db.insert(comments).values({ taskId: task, authorId: user, body: 'Looks good to me.' }),
  (db, { user }) => db.update(users).set({ seenAt: new Date() }).where(eq(users.id, user)),
];
