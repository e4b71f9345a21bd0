import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Overview } from '../../../src/http/status/overview.js';
import { Bans } from './bans.js';
import { duration, periodOf } from './format.js';
import { Nodes } from './nodes.js';
import { Details, Traffic } from './traffic.js';
import { useOverview } from './use-overview.js';
import { verdictOf } from './verdict.js';
import './status.css';

export function StatusTab(): JSX.Element {
  const polled = useOverview();
  const { overview, age, isOld } = polled;
  const { tone, title, details } = verdictOf(polled);
  return (
    <div class="page status-tab">
      <h1>Status</h1>
      <section class={`status-verdict ${tone}`} aria-label="Verdict">
        {/* Only the title is announced, since the ages below it change every second. */}
        <h2 aria-live="polite">{title}</h2>
        {details.map((detail) => (
          <p key={detail}>{detail}</p>
        ))}
        {overview && isOld && (
          <p>
            <strong>The figures below are {duration(age)} old.</strong>
          </p>
        )}
      </section>
      {overview && <Cards overview={overview} oldBy={isOld ? age : undefined} />}
    </div>
  );
}

function Cards({ overview, oldBy }: { overview: Overview; oldBy: number | undefined }): JSX.Element {
  const { nodes, total, bans } = overview;
  const [chosenId, setChosenId] = useState('');
  const chosen = nodes.find(({ id }) => id === chosenId);
  const figures = chosen?.figures ?? total;
  const chosenIsOld = chosen !== undefined && chosen.state !== 'live';
  return (
    <div class={`status-cards ${oldBy === undefined ? '' : 'old'}`}>
      <Nodes nodes={nodes} oldBy={oldBy} />
      {nodes.length > 1 && (
        <p class="status-choice">
          <label for="status-node">Figures of</label>
          <select
            id="status-node"
            value={chosen?.id ?? ''}
            onChange={(event) => setChosenId(event.currentTarget.value)}
          >
            <option value="">All nodes</option>
            {nodes.map(({ id, name, state }) => (
              <option key={id} value={id}>
                {state === 'live' ? name : `${name} (${state === 'stopped' ? 'stopped' : 'old'})`}
              </option>
            ))}
          </select>
          {chosenIsOld && <span>Nothing is known of its last {duration(chosen.age + (oldBy ?? 0))}.</span>}
        </p>
      )}
      <div class={`status-cards ${chosenIsOld ? 'old' : ''}`}>
        <Traffic figures={figures} period={periodOf(oldBy)} />
        <Details
          figures={figures}
          period={periodOf(oldBy)}
          audits={(chosen ? [chosen] : nodes).some(({ health }) => health.audits)}
        />
      </div>
      <Bans bans={bans} />
    </div>
  );
}
