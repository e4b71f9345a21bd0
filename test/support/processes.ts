import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRoot } from './programs.js';

/** The most test files that run at once. */
export const WORKERS = 4;
/** Most processes of the tests end before V8 is repaid for optimising their code, or for collecting a heap that is still growing. */
export const SHORT_LIVED = [
  '--interrupt-budget=3000000',
  '--min-semi-space-size=16',
  '--initial-old-space-size=192',
];
/** From 1 in a test file, and 0 elsewhere. */
export const WORKER = Number(process.env.VITEST_POOL_ID ?? 0);

/** Collects what must be undone, and undoes it newest first. */
export class Scope {
  private undo = [];

  defer(action) {
    this.undo.push(action);
  }

  async close() {
    for (const action of this.undo.splice(0).reverse()) await action();
  }
}

/** Polls until `condition` gives something truthy, and returns that. */
export async function until(what, condition, timeout = 30_000) {
  const end = performance.now() + timeout;
  for (;;) {
    const result = await condition();
    if (result) return result;
    if (performance.now() > end) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(10);
  }
}

let portsTried = process.pid * 100;

/** Each worker has its own, below the range that the system picks from, so that none is taken between two uses. */
export async function freePort() {
  for (;;) {
    const port = 20_000 + WORKER * 2500 + (portsTried++ % 2500);
    const server = createServer().listen(port, '127.0.0.1');
    const isFree = await once(server, 'listening').then(Boolean, () => false);
    await new Promise((resolve) => server.close(resolve));
    if (isFree) return port;
  }
}

/** Postgres and PgBouncer refuse to run as root. */
export function unprivileged() {
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  return isRoot ? { uid: id('-u'), gid: id('-g') } : {};
}

export function scratchFolder(scope, owner = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'breakwater-test-'));
  if (owner.uid) chownSync(folder, owner.uid, owner.gid);
  scope.defer(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Starts a program, and ends it with `stopSignal` when the scope closes. */
export function launch(scope, command, args, { stopSignal = 'SIGKILL', ...options } = {}) {
  const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  const running = {
    pid: child.pid,
    stdout: '',
    stderr: '',
    alive: true,
    exited: once(child, 'close').then(([code, signal]) => {
      running.alive = false;
      return code ?? signal;
    }),
    signal: (signal) => child.kill(signal),
    stop(signal = stopSignal) {
      child.kill(signal);
      return running.exited;
    },
    printed: (pattern) =>
      until(`${command} to print ${pattern}`, () => {
        const match = pattern.exec(running.stdout + running.stderr);
        if (!match && !running.alive)
          throw new Error(`${command} ended early:\n${running.stdout}${running.stderr}`);
        return match;
      }),
  };
  for (const stream of ['stdout', 'stderr']) {
    child[stream]?.setEncoding('utf8').on('data', (text) => {
      running[stream] += text;
    });
  }
  scope.defer(() => running.stop());
  return running;
}

/** Runs a program to its end. */
export async function run(command, args, options = {}) {
  const running = launch(new Scope(), command, args, options);
  const code = await running.exited;
  return { code, stdout: running.stdout, stderr: running.stderr };
}
