import { useEffect, useState } from 'preact/hooks';
import type { Overview } from '../../../src/http/status/overview.js';
import { ApiError, send } from '../../shared/api.js';

const POLL_MS = 1000;
/** Behind a proxy some polls may reach a frozen node, so the next one does not wait for the last. */
const GIVE_UP_MS = 4000;
/** The server is failing once this many polls have been sent since its last answer, or this many have failed. */
const FAILING_AFTER = { sent: 4, failed: 2 };

export interface Polled {
  /** The latest answer, however old. */
  overview: Overview | undefined;
  /** Milliseconds since it came. */
  age: number;
  isFailing: boolean;
  /** Also true for a tab that has been hidden or asleep, until its next answer. */
  isOld: boolean;
  /** What a node has refused with since then, as opposed to silence or a proxy's error page. */
  refusal: ApiError | undefined;
}

interface State {
  overview?: Overview;
  answeredAt: number;
  sent: number;
  failed: number;
  refusal?: ApiError;
}

/** Asks for the status every second while the page is visible. */
export function useOverview(): Polled {
  const [state, setState] = useState<State>({ answeredAt: Date.now(), sent: 0, failed: 0 });

  useEffect(() => {
    let turns = 0;
    let newestAnswered = 0;
    async function poll(): Promise<void> {
      if (document.hidden) return;
      setState((last) => ({ ...last, sent: last.sent + 1 }));
      const turn = ++turns;
      try {
        const response = await send('status.json', { signal: AbortSignal.timeout(GIVE_UP_MS) });
        const overview: Overview = await response.json();
        if (turn < newestAnswered) return;
        newestAnswered = turn;
        setState({ overview, answeredAt: Date.now(), sent: 0, failed: 0 });
      } catch (error) {
        if (turn < newestAnswered) return;
        const refusal = error instanceof ApiError && error.code !== 'UNREACHABLE' ? error : undefined;
        setState((last) => ({ ...last, failed: last.failed + 1, refusal }));
      }
    }
    void poll();
    const timer = setInterval(poll, POLL_MS);
    document.addEventListener('visibilitychange', poll);
    return () => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', poll);
    };
  }, []);

  const { overview, answeredAt, sent, failed, refusal } = state;
  const age = Math.max(Date.now() - answeredAt, 0);
  const isFailing = sent >= FAILING_AFTER.sent || failed >= FAILING_AFTER.failed;
  return { overview, age, isFailing, isOld: isFailing || age > GIVE_UP_MS, refusal };
}
