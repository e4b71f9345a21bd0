import { CloseCode, createClient } from 'graphql-ws';
import type { JSX } from 'preact';
import { createStore, useStore } from '../ui/store.js';
import { noteChange } from '../ui/use-live-query.js';
import { LastChangeDocument, type LastChangeSubscription } from './session.generated.js';

/** However often the catalogue changes, the page reads it at most once in this time. */
const PAUSE_MS = 500;
/** A deploy takes less, and is not worth a warning. */
const PATIENCE_MS = 4000;
/** A connection that has not answered a ping for this long is taken to be dead. */
const PING_MS = 10_000;

const isBehind = createStore(false);
let stop = (): void => {};

export function stopFollowing(): void {
  stop();
}

/** Has the page's live queries read again after anyone's change. It replaces the following of an earlier key. */
export function followChanges(token: string): void {
  stop();
  const timers: Partial<Record<'pause' | 'warning' | 'pong', ReturnType<typeof setTimeout>>> = {};
  let hasNews = false;

  function announce(): void {
    if (!hasNews || timers.pause || document.hidden) return;
    hasNews = false;
    noteChange();
    timers.pause = setTimeout(() => {
      timers.pause = undefined;
      announce();
    }, PAUSE_MS);
  }

  function onNews(): void {
    hasNews = true;
    announce();
    clearTimeout(timers.warning);
    timers.warning = undefined;
    isBehind.set(false);
  }

  function onDoubt(): void {
    timers.warning ??= setTimeout(() => isBehind.set(true), PATIENCE_MS);
  }

  /** If the key was revoked, the read that this causes signs it out. */
  function onRefusal(): void {
    onDoubt();
    noteChange();
  }

  const client = createClient({
    url: new URL('graphql', location.href).href.replace(/^http/, 'ws'),
    connectionParams: { authorization: `Bearer ${token}` },
    retryAttempts: Number.POSITIVE_INFINITY,
    shouldRetry: () => true,
    retryWait: (tries) =>
      new Promise((resolve) =>
        setTimeout(resolve, Math.min(500 * 2 ** tries, 10_000) * (0.5 + Math.random())),
      ),
    keepAlive: PING_MS,
    on: {
      connecting: onDoubt,
      closed(event) {
        clearTimeout(timers.pong);
        if ((event as CloseEvent).code === CloseCode.Forbidden) onRefusal();
        else onDoubt();
      },
      ping: () => {
        timers.pong = setTimeout(client.terminate, PING_MS);
      },
      pong: () => clearTimeout(timers.pong),
    },
  });
  const unsubscribe = client.subscribe<LastChangeSubscription>(
    { query: String(LastChangeDocument) },
    {
      next: ({ data }) => (data ? onNews() : onDoubt()),
      error: onRefusal,
      complete() {},
    },
  );
  document.addEventListener('visibilitychange', announce);
  stop = () => {
    document.removeEventListener('visibilitychange', announce);
    for (const timer of Object.values(timers)) clearTimeout(timer);
    // So that the closing of its connection starts no warning.
    timers.warning = setTimeout(() => {});
    unsubscribe();
  };
}

export function NotLiveBadge(): JSX.Element | null {
  if (!useStore(isBehind)) return null;
  return (
    <span class="badge warn" title="Other people’s changes may not show until you reload.">
      Not live
    </span>
  );
}
