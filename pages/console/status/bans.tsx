import type { JSX } from 'preact';
import type { ListedBan } from '../../../src/http/status/overview.js';
import { request } from '../../shared/api.js';
import { Card, Headings } from './card.js';
import { duration } from './format.js';
import { LiftBanDocument } from './status.generated.js';
import { useOutcome } from './use-outcome.js';

const REASONS: Record<ListedBan['reason'], string> = {
  MISSING_IDS: 'Asking for missing ids',
  WRONG_TOKENS: 'Sending wrong tokens',
};

export function Bans({ bans }: { bans: ListedBan[] }): JSX.Element {
  const [outcome, attempt] = useOutcome();
  const lift = (client: string): Promise<void> =>
    attempt(
      `Lifting the ban on ${client}…`,
      async () => {
        const { liftBan } = await request(LiftBanDocument, { client });
        return liftBan ? `Lifted the ban on ${client}.` : `${client} is not banned.`;
      },
      `${client} may still be banned.`,
    );

  return (
    <Card title="Bans" note="all nodes" size="full">
      {outcome}
      {bans.length === 0 ? (
        <p class="muted">No one is banned.</p>
      ) : (
        <table class="status-bans">
          <Headings titles={['Client', 'For', 'Ends in', 'Action']} />
          <tbody>
            {bans.map(({ client, reason, endsIn }) => (
              <tr key={reason + client}>
                <th scope="row">{client}</th>
                <td>{REASONS[reason]}</td>
                <td>{duration(endsIn)}</td>
                <td>
                  <button
                    type="button"
                    class="small"
                    aria-label={`Lift the ban on ${client}`}
                    onClick={() => lift(client)}
                  >
                    Lift
                  </button>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}
