import type { ChildProcess } from 'node:child_process';
import type { Database } from '../database.js';
import type { Connection, Turn } from './connection.js';
import { errorOf, type Failure, failureOf, type Result, type Statement } from './messages.js';
import { openPool } from './pool.js';

type Ask = 'turn' | Statement | 'end';
/** The two processes may send other messages too, which have no `call`. */
type Call = { call: number; ask: Ask };
type Answer = { call: number; result?: Result | undefined; failure?: Failure };

/** Runs a child's statements between this process's own. What the child leaves open is rolled back. */
export function serveChild(connection: Connection, child: ChildProcess): void {
  let turn: Turn | undefined;
  let began = 0;
  let lastTurnMs = 0;

  function end(): void {
    turn?.end();
    turn = undefined;
    lastTurnMs = performance.now() - began;
  }
  function abandon(): void {
    turn?.run({ text: 'rollback' }).catch(() => {});
    end();
  }
  async function perform(ask: Ask): Promise<Result | undefined> {
    if (ask === 'end') return void end();
    if (ask !== 'turn') return turn?.run(ask);
    // So a busy node keeps half of the database's time.
    await connection.lull(lastTurnMs);
    turn = await connection.turn('background');
    began = performance.now();
    if (!child.connected) abandon();
    return undefined;
  }

  child.on('disconnect', abandon).on('message', async ({ call, ask }: Call) => {
    if (call === undefined) return;
    const answer: Answer = await perform(ask).then(
      (result) => ({ call, result }),
      (error) => ({ call, failure: failureOf(error) }),
    );
    // It may have gone.
    child.send(answer, () => {});
  });
}

/** The other end of `serveChild`. */
export function parentsDatabase(): Database {
  const waiting = new Map<number, (answer: Answer) => void>();
  let calls = 0;
  process.on('message', (answer: Answer) => waiting.get(answer.call)?.(answer));

  async function send(ask: Ask): Promise<Result> {
    const call = calls++;
    process.send?.({ call, ask } satisfies Call);
    const { result, failure } = await new Promise<Answer>((resolve) => waiting.set(call, resolve));
    waiting.delete(call);
    if (failure) throw errorOf(failure);
    return result as Result;
  }
  const turn = (): Promise<Turn> => send('turn').then(() => ({ run: send, end: () => void send('end') }));
  return { embedded: true, open: (options) => openPool({ turn }, options), close: async () => {} };
}
