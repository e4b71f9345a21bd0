import { and, count, eq, exists, gt, inArray, isNull, ne, not, or, sql } from 'drizzle-orm';
import { alias } from 'drizzle-orm/pg-core';
import { seeded } from '../../support/random.js';
import { FILL, projects, shares, tasks, users, visits } from './tracker.js';

/** The values are few, so that writes often meet reads. */
const LIMITS = { id: 4, tenantId: 2, projectId: 4, ownerId: 4, taskId: 12, userId: 4 };

/** Gives a condition on one of these tables. */
function conditions({ pick, below, chance }) {
  const simple = (table) => {
    const name = pick(Object.keys(LIMITS).filter((each) => each in table));
    const [column, value] = [table[name], () => 1 + below(LIMITS[name])];
    if (table.code && chance(0.2)) return inArray(table.code, [`p${value()}`, 'p2']);
    if (table.isPrivate && chance(0.15))
      return and(eq(table.isPrivate, chance(0.3)), eq(table.ownerId, value()));
    return pick([
      ...Array(9).fill(() => eq(column, value())),
      () => inArray(column, [value(), value(), value()]),
      () => sql`${column} = any(${sql.param([value(), value()])})`,
      () => sql`${column} = ${`0${value()}`}`,
      () => sql`${column} = all(${sql.param([])})`,
      () => ne(column, value()),
      () => gt(column, value()),
      () => not(eq(column, value())),
    ])();
  };
  return (...tables) => {
    const one = () => simple(pick(tables));
    return pick([one, one, () => and(one(), one()), () => or(one(), one()), () => undefined])();
  };
}

/** The same seed gives the same read, on any instance. */
export function madeUpRead(db, seed) {
  const random = seeded(seed);
  const { pick, below, chance } = random;
  const on = conditions(random);
  const join = () => pick(['innerJoin', 'leftJoin', 'leftJoin', 'rightJoin', 'fullJoin']);
  const byId = (table) => table.id;
  const other = alias(tasks, 'other');
  const names = chance(0.6) ? { name: true } : undefined;
  const joined = () =>
    db
      .select({ task: tasks, code: projects.code })
      .from(tasks)
      [join()](projects, and(eq(projects.id, tasks.projectId), on(tasks, projects)))
      .where(on(tasks, projects))
      .orderBy(tasks.id, projects.id);

  return pick([
    () => db.select().from(tasks).where(on(tasks)).orderBy(tasks.id),
    () => db.select().from(shares).where(on(shares)).orderBy(shares.taskId, shares.userId),
    () =>
      db
        .select({ value: pick([users.name, users.karma]) })
        .from(users)
        .where(on(users))
        .orderBy(pick([users.name, users.karma]), users.id),
    () => db.$count(tasks, on(tasks)),
    () =>
      db
        .select({ owner: tasks.ownerId, tasks: count() })
        .from(tasks)
        .where(on(tasks))
        .groupBy(tasks.ownerId)
        .orderBy(tasks.ownerId),
    () =>
      db
        .select()
        .from(tasks)
        .where(eq(tasks.projectId, sql.placeholder('id')))
        .orderBy(tasks.id)
        .prepare('of_project')
        .execute({ id: 1 + below(4) }),
    joined,
    joined,
    () =>
      db
        .select({ name: users.name, title: tasks.title })
        .from(users)
        [join()](tasks, and(eq(tasks.ownerId, users.id), eq(pick([users.id, tasks.ownerId]), 1 + below(4))))
        .orderBy(users.id, tasks.id),
    () =>
      db
        .select({ one: tasks.id, other: other.title, user: shares.userId })
        .from(tasks)
        [join()](other, pick([eq(other.projectId, tasks.projectId), eq(other.ownerId, tasks.id)]))
        [join()](shares, eq(shares.taskId, other.id))
        .where(on(tasks, other, shares))
        .orderBy(tasks.id, other.id, shares.taskId, shares.userId),
    () => {
      const owned = exists(
        db
          .select()
          .from(tasks)
          .where(and(eq(tasks.ownerId, users.id), on(tasks, users))),
      );
      return db
        .select({ name: users.name })
        .from(users)
        .where(and(chance(0.5) ? owned : not(owned), on(users)))
        .orderBy(users.id);
    },
    () => {
      const first = db
        .select()
        .from(tasks)
        .where(on(tasks))
        .orderBy(tasks.title, tasks.id)
        .limit(3)
        .as('first');
      return db
        .select({ id: first.id, name: users.name })
        .from(first)
        .leftJoin(users, eq(users.id, first.ownerId))
        .where(eq(first.ownerId, 1 + below(3)))
        .orderBy(first.id);
    },
    () => {
      const part = () =>
        db
          .select({ id: tasks.ownerId })
          .from(tasks)
          .where(eq(tasks.ownerId, 1 + below(4)));
      const owners = part().union(part()).as('owners');
      return db
        .select({ karma: users.karma })
        .from(owners)
        .innerJoin(users, eq(users.id, owners.id))
        .orderBy(users.id);
    },
    () =>
      db
        .select({ title: sql`title` })
        .from(sql`open_tasks`)
        .where(sql`project_id = ${1 + below(4)}`)
        .orderBy(sql`id`),
    () =>
      db.query.tasks.findMany({
        where: (table) => and(isNull(table.deletedAt), on(table)),
        with: { owner: { columns: names }, project: true },
        orderBy: byId,
      }),
    () =>
      db.query.users.findFirst({
        columns: names,
        where: (table) => on(table),
        with: { tasks: { where: (table) => on(table), orderBy: byId } },
        orderBy: byId,
      }),
    () =>
      db.query.projects.findMany({
        where: (table) => on(table),
        with: {
          tasks: {
            orderBy: byId,
            limit: 2,
            with: { owner: { columns: names }, shares: { orderBy: (table) => table.userId } },
          },
        },
        orderBy: byId,
      }),
  ])();
}

/** It may fail, as on a key that is taken. */
export function madeUpWrite(db, seed) {
  const { pick, below, chance } = seeded(seed);
  const to = (limit) => 1 + below(limit);
  const task = () => ({
    id: to(14),
    tenantId: to(2),
    projectId: to(4),
    ownerId: to(4),
    title: `T${seed}`,
    isPrivate: chance(0.3),
  });
  const change = () =>
    pick([
      { title: `T${seed}` },
      { title: `A${seed}` },
      { ownerId: to(4) },
      { projectId: to(4) },
      { tenantId: to(2) },
      { isPrivate: chance(0.5) },
      { deletedAt: new Date(seed) },
      { id: to(16) },
    ]);
  const small = [
    ...Array(4).fill((on) =>
      on
        .update(tasks)
        .set(change())
        .where(eq(tasks.id, to(12))),
    ),
    (on) =>
      on
        .update(tasks)
        .set(change())
        .where(eq(tasks.ownerId, to(4)))
        .returning(),
    (on) => on.insert(tasks).values(task()).onConflictDoUpdate({ target: tasks.id, set: change() }),
    (on) =>
      on
        .update(users)
        .set({ name: `U${seed}` })
        .where(eq(users.id, to(4))),
    (on) =>
      on
        .update(users)
        .set({ karma: BigInt(seed) })
        .where(eq(users.id, to(4))),
    (on) =>
      on
        .update(projects)
        .set(pick([{ code: `p${to(5)}` }, { extra: { seed } }, { tenantId: to(2) }]))
        .where(eq(projects.id, to(4))),
    (on) => on.insert(shares).values({ taskId: pick([5, 10, to(12)]), userId: to(4) }),
    (on) => on.execute(sql`update shares set user_id = ${to(4)} where user_id = ${to(4)}`),
    (on) =>
      on
        .update(shares)
        .set({ userId: to(4) })
        .where(eq(shares.taskId, pick([5, 10]))),
    (on) => on.insert(visits).values({ userId: to(4) }),
    (on) => {
      const gone = on.$with('gone').as(
        on
          .delete(tasks)
          .where(eq(tasks.id, to(12)))
          .returning(),
      );
      return on.with(gone).select().from(gone);
    },
  ];
  const large = [
    () => db.delete(projects).where(eq(projects.id, to(4))),
    () => db.delete(users).where(eq(users.id, to(4))),
    () => db.execute('truncate shares'),
    () => db.execute(FILL),
    () => db.execute(FILL),
    () => db.execute(`alter table users alter karma type bigint using karma + 1`),
    () => db.execute(`alter policy public on tasks using (not is_private or owner_id = ${to(4)})`),
    () =>
      db.execute(
        `create or replace view open_tasks with (security_invoker) as select * from tasks where id <> ${to(12)}`,
      ),
  ];
  const inTransaction = () =>
    db.transaction(async (tx) => {
      await pick(small)(tx);
      await tx
        .transaction(async (inner) => [await pick(small)(inner), chance(0.5) && inner.rollback()])
        .catch(() => {});
    });
  return chance(0.1) ? pick(large)() : chance(0.3) ? inTransaction() : pick(small)(db);
}
