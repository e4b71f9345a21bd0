import type { NodeOverview, Overview } from '../../../src/http/status/overview.js';
import { counted } from '../../shared/text.js';
import { duration, share } from './format.js';
import type { Polled } from './use-overview.js';

/** As in the alert BreakwaterServerErrors. */
const TOLERATED_FAILURES = 0.01;
/** A stop is meant, so it colours the verdict only for this long, and only until another node starts. */
const STOP_NOTICE_MS = 60_000;

export interface Verdict {
  tone: 'good' | 'warn' | 'bad' | 'waiting';
  title: string;
  details: string[];
}

/** The worst finding gives the tone and the title, and the others follow as details. */
export function verdictOf(polled: Polled): Verdict {
  if (polled.isFailing) return withoutAnswer(polled);
  if (!polled.overview || polled.isOld) return { tone: 'waiting', title: 'Asking the server…', details: [] };
  const { nodes } = polled.overview;
  const serving = nodes.filter(({ state }) => state === 'live').length;
  const healthy: Verdict = {
    tone: 'good',
    title: `Healthy: ${counted(serving, 'node')} serving`,
    details: [],
  };
  const [worst = healthy, ...others] = findings(polled.overview);
  const stopped = nodes.filter(({ state }) => state === 'stopped');
  const details = [...worst.details, ...others.map(({ title }) => `${title}.`)];
  if (stopped.length > 0) details.push(`Stopped: ${names(stopped)}.`);
  const replaced = nodes.filter(({ state }) => state === 'replaced');
  if (replaced.length > 0) details.push(`Ended without notice, and replaced: ${names(replaced)}.`);
  return { ...worst, details };
}

function withoutAnswer({ refusal }: Polled): Verdict {
  const bad = (title: string, ...details: string[]): Verdict => ({ tone: 'bad', title, details });
  if (!refusal)
    return bad('The server is not answering', 'It may have stopped or frozen. This tab keeps trying.');
  if (refusal.code !== 'UNAVAILABLE') return bad('The server refuses to give its status', refusal.message);
  return bad(
    'The server cannot reach Postgres',
    'A named key cannot be checked without Postgres. To see the status meanwhile, sign in with ADMIN_TOKEN.',
  );
}

/** Worst first. */
function findings({ nodes, total, isComplete, answeredBy }: Overview): Verdict[] {
  const found: Verdict[] = [];
  const add = (tone: Verdict['tone'], title: string, ...details: string[]): void => {
    found.push({ tone, title, details });
  };
  const live = nodes.filter(({ state }) => state === 'live');
  const silent = nodes.filter(({ state }) => state === 'silent');
  const justStopped = nodes.filter(
    ({ state, age }) =>
      state === 'stopped' && age < STOP_NOTICE_MS && live.every(({ health }) => health.uptime > age),
  );
  const withoutPostgres = live.filter(({ health }) => health.database !== 'up');
  const withoutRedis = live.filter(({ health }) => health.redis === 'down');
  const { requests, failed, internalErrors, shed, auditMismatches } = total.lastMinute;
  const answering = names(nodes.filter(({ id }) => id === answeredBy));

  if (withoutPostgres.length > 0) {
    const lost = Math.max(...withoutPostgres.map(({ health }) => health.syncAge));
    add('bad', `${names(withoutPostgres)} cannot reach Postgres`, `The last sync was ${duration(lost)} ago.`);
  }
  if (silent.length > 0) {
    const title = `${counted(silent.length, 'node')} of ${live.length + silent.length} ${silent.length === 1 ? 'is' : 'are'} not reporting`;
    add('bad', title, `Killed, frozen or cut off from Postgres: ${names(silent)}.`);
  }
  if (failed > requests * TOLERATED_FAILURES)
    add('bad', `${share(failed, requests)} of requests failed in the last minute`);
  if (!isComplete) add('warn', `The other nodes’ reports cannot be read, so this is what ${answering} knows`);
  if (withoutRedis.length > 0)
    add('warn', `Redis is down for ${names(withoutRedis)}`, 'Answers stay right, and Postgres works harder.');
  if (auditMismatches > 0)
    add('warn', `The audit repaired ${counted(auditMismatches, 'cached value')} in the last minute`);
  if (internalErrors > 0)
    add('warn', `${counted(internalErrors, 'internal error')} in the last minute`, 'The log has the cause.');
  if (shed > 0)
    add('warn', `${counted(shed, 'statement')} shed in the last minute, as Postgres was too busy`);
  if (justStopped.length > 0)
    add('warn', `${counted(justStopped.length, 'node')} stopped, ${live.length} still serving`);
  return found;
}

function names(nodes: NodeOverview[]): string {
  return nodes.length > 3 ? counted(nodes.length, 'node') : nodes.map(({ name }) => name).join(', ');
}
