import { useEffect, useState } from 'preact/hooks';
import type { Overview } from '../../../src/http/status/overview.js';
import { type ApiError, send } from '../../shared/api.js';

const POLL_MS = 1000;
/** Behind a proxy some polls may reach a frozen node, so the next one does not wait for the last. */
const GIVE_UP_MS = 4000;
/** Figures are old once this many polls have been sent since the last answer. */
const POLLS_UNTIL_OLD = 4;

export interface Polled {
  /** The latest answer, however old. */
  overview: Overview | undefined;
  /** Milliseconds since it came. */
  age: number;
  isOld: boolean;
  /** The latest refusal since then by a node, as opposed to silence or a proxy's error page. */
  refusal: ApiError | undefined;
}

interface State {
  overview?: Overview;
  answeredAt: number;
  unanswered: number;
  refusal?: ApiError;
}

/** Asks for the status every second while the page is visible. */
export function useOverview(): Polled {
  const [state, setState] = useState<State>({ answeredAt: Date.now(), unanswered: 0 });

  useEffect(() => {
    let sent = 0;
    let newestAnswered = 0;
    async function poll(): Promise<void> {
      if (document.hidden) return;
      setState((last) => ({ ...last, unanswered: last.unanswered + 1 }));
      const turn = ++sent;
      try {
        const response = await send('status.json', { signal: AbortSignal.timeout(GIVE_UP_MS) });
        const overview: Overview = await response.json();
        if (turn < newestAnswered) return;
        newestAnswered = turn;
        setState({ overview, answeredAt: Date.now(), unanswered: 0 });
      } catch (error) {
        if (turn < newestAnswered) return;
        const { code } = error as ApiError;
        const refusal = typeof code === 'string' && code !== 'UNREACHABLE' ? (error as ApiError) : undefined;
        setState((last) => ({ ...last, refusal }));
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

  const { overview, answeredAt, unanswered, refusal } = state;
  const age = Math.max(Date.now() - answeredAt, 0);
  // The count does not depend on the clock, and the clock covers a tab that was hidden or asleep.
  const isOld = unanswered >= POLLS_UNTIL_OLD || age > POLLS_UNTIL_OLD * POLL_MS;
  return { overview, age, isOld, refusal };
}
