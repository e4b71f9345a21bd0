import type { JSX } from 'preact';
import type { Health, NodeOverview } from '../../../src/http/status/overview.js';
import { send } from '../../shared/api.js';
import { formatNumber } from '../../shared/text.js';
import { Card, Headings } from './card.js';
import { duration, percentile, periodOf } from './format.js';
import { useOutcome } from './use-outcome.js';

type Label = [text: string, tone: string];

const LIVE: Record<Health['database'], Label> = {
  up: ['Serving', 'good'],
  degraded: ['Serving unverified', 'warn'],
  down: ['No Postgres', 'bad'],
};
const NOT_LIVE: Record<Exclude<NodeOverview['state'], 'live'>, Label> = {
  silent: ['Not reporting', 'bad'],
  replaced: ['Replaced', ''],
  stopped: ['Stopped', ''],
  unknown: ['Unknown', ''],
};
const REDIS: Record<Health['redis'], string> = { up: 'Up', down: 'Down', none: 'None' };

const COLUMNS: [title: string, cell: (node: NodeOverview) => string][] = [
  ['Requests', ({ figures }) => formatNumber(figures.lastMinute.requests)],
  ['Failed', ({ figures }) => formatNumber(figures.lastMinute.failed)],
  ['99% within', ({ figures }) => percentile(figures, 99)],
  ['Since sync', ({ health }) => duration(health.syncAge)],
  ['At change', ({ health }) => formatNumber(health.applied)],
  ['Behind', ({ behind }) => (behind === null ? '–' : formatNumber(behind))],
  ['Redis', ({ health }) => REDIS[health.redis]],
  ['Entries', ({ health }) => formatNumber(health.memory.entries)],
  ['Their size', ({ health }) => `${formatNumber(Number((health.memory.bytes / 2 ** 20).toFixed(1)))} MB`],
  ['Up for', ({ health }) => duration(health.uptime)],
];

/** `oldBy` is the age of the answer itself, once that is old. No node is then known to be serving. */
export function Nodes({ nodes, oldBy }: { nodes: NodeOverview[]; oldBy: number | undefined }): JSX.Element {
  const [outcome, attempt] = useOutcome();
  const forget = ({ id, name }: NodeOverview): Promise<void> =>
    attempt(
      `Forgetting ${name}…`,
      async () => {
        await send(`status.json?node=${id}`, { method: 'DELETE' });
        return `Forgot ${name}. It will be listed again if it reports.`;
      },
      `${name} may still be listed.`,
    );

  return (
    <Card title="Nodes" note={periodOf(oldBy)} size="full">
      {outcome}
      <table class="status-nodes">
        <Headings titles={['Node', 'State', ...COLUMNS.map(([title]) => title)]} />
        <tbody>
          {nodes.map((node) => {
            const state = oldBy !== undefined && node.state === 'live' ? 'unknown' : node.state;
            const [text, tone] = state === 'live' ? LIVE[node.health.database] : NOT_LIVE[state];
            return (
              <tr key={node.id} class={state === 'live' ? '' : 'old'}>
                <th scope="row">{node.name}</th>
                <td>
                  <span class={`badge ${tone}`}>{text}</span>{' '}
                  {state !== 'live' && <small>figures {duration(node.age + (oldBy ?? 0))} old</small>}{' '}
                  {state === 'silent' && (
                    <button
                      type="button"
                      class="small"
                      aria-label={`Forget ${node.name}`}
                      onClick={() => forget(node)}
                    >
                      Forget
                    </button>
                  )}
                </td>
                {COLUMNS.map(([title, cell]) => (
                  <td key={title} data-title={title}>
                    {cell(node)}
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </Card>
  );
}
