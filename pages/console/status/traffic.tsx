import type { JSX } from 'preact';
import type { Counter, Figures, Tier } from '../../../src/http/status/overview.js';
import { counted, formatNumber } from '../../shared/text.js';
import { Card, Table } from './card.js';
import { Chart } from './chart.js';
import { percentile, share } from './format.js';

const TIERS: [Tier, string][] = [
  ['memory', 'Memory'],
  ['bloom', 'Bloom filter'],
  ['redis', 'Redis'],
  ['postgres', 'Postgres'],
];
const SHIELD: [Counter, string][] = [
  ['queries', 'Queries to Postgres'],
  ['refreshed', 'Keys refreshed'],
  ['lockWaits', 'Lock waits'],
  ['shed', 'Shed'],
];
const AUDIT: [Counter, string][] = [
  ['audited', 'Compared with Postgres'],
  ['auditMismatches', 'Found wrong and repaired'],
];

interface Props {
  figures: Figures;
  /** Names the minute that they cover. */
  period: string;
}

function Tile(props: { name: string; title: string; value: string; note: string }): JSX.Element {
  return (
    <li class={props.name}>
      {props.title} <strong>{props.value}</strong> <small>{props.note}</small>
    </li>
  );
}

/** Requests, and where their reads were answered. */
export function Traffic({ figures: { lastMinute, perSecond }, period }: Props): JSX.Element {
  const { requests, refused, failed, internalErrors } = lastMinute;
  const reads = TIERS.reduce((sum, [tier]) => sum + lastMinute[tier], 0);
  const rate = formatNumber(Number((requests / 60).toFixed(requests < 600 ? 2 : 0)));
  const notFailed = perSecond.requests.map((count, second) => count - (perSecond.failed[second] ?? 0));
  return (
    <>
      <Card title="Requests" note={period} size="half">
        <ul class="status-tiles">
          <Tile name="requests" title="Total" value={formatNumber(requests)} note={`${rate} a second`} />
          <Tile name="failed" title="Failed" value={formatNumber(failed)} note="status 5xx" />
          <Tile name="" title="Refused" value={formatNumber(refused)} note="status 4xx" />
          <Tile name="" title="Internal errors" value={formatNumber(internalErrors)} note="any status" />
        </ul>
        <Chart
          unit="requests"
          layers={[
            { name: 'requests', values: notFailed },
            { name: 'failed', values: perSecond.failed },
          ]}
        />
      </Card>
      <Card title="Where reads are answered" note={period} size="half">
        <ul class="status-tiles">
          {TIERS.map(([tier, title]) => (
            <Tile
              key={tier}
              name={tier}
              title={title}
              value={share(lastMinute[tier], reads)}
              note={counted(lastMinute[tier], 'read')}
            />
          ))}
        </ul>
        <Chart unit="reads" layers={TIERS.map(([name]) => ({ name, values: perSecond[name] }))} />
      </Card>
    </>
  );
}

/** Latency, hot keys and the cache's own work. */
export function Details({ figures, period, audits }: Props & { audits: boolean }): JSX.Element {
  const { latency, hotKeys, lastMinute, sinceStart } = figures;
  const counts = (counters: [Counter, string][]): string[][] =>
    counters.map(([counter, title]) => [
      title,
      formatNumber(lastMinute[counter]),
      formatNumber(sinceStart[counter]),
    ]);
  return (
    <>
      <Card title="Latency" note={period}>
        <Table
          headings={[`Of ${counted(lastMinute.requests, 'request')}`, 'Within']}
          rows={latency.map(({ percent }) => [share(percent, 100), percentile(figures, percent)])}
          whenEmpty="No requests."
        />
      </Card>
      <Card title="Hot keys" note={period}>
        <Table
          headings={['Key', 'Reads, about']}
          rows={hotKeys.map(({ key, reads }) => [key, formatNumber(reads)])}
          whenEmpty="No key is hot."
        />
      </Card>
      <Card title="Shield and audit" note={period}>
        <Table
          headings={['Event', 'Minute', 'Since start']}
          rows={counts(audits ? [...SHIELD, ...AUDIT] : SHIELD)}
        />
        {!audits && <p class="muted">The audit is off.</p>}
      </Card>
    </>
  );
}
