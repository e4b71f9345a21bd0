import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { ListedBan } from '../../../src/http/status/overview.js';
import { type ApiError, request } from '../../shared/api.js';
import { Card, Headings } from './card.js';
import { duration } from './format.js';
import { LiftBanDocument } from './status.generated.js';

const REASONS: Record<ListedBan['reason'], string> = {
  MISSING_IDS: 'Asking for missing ids',
  WRONG_TOKENS: 'Sending wrong tokens',
};

export function Bans({ bans }: { bans: ListedBan[] }): JSX.Element {
  const [outcome, setOutcome] = useState<{ text: string; tone: string }>();
  const message = useRef<HTMLParagraphElement>(null);

  async function lift(client: string): Promise<void> {
    setOutcome({ text: `Lifting the ban on ${client}…`, tone: '' });
    // The button is about to go, and would take the keyboard's place with it.
    message.current?.focus();
    try {
      const { liftBan } = await request(LiftBanDocument, { client });
      setOutcome({ text: liftBan ? `Lifted the ban on ${client}.` : `${client} is not banned.`, tone: '' });
    } catch (error) {
      setOutcome({ text: `${client} may still be banned. ${(error as ApiError).message}`, tone: 'bad' });
    }
  }

  return (
    <Card title="Bans" note="all nodes" size="full">
      <p ref={message} role="status" tabIndex={-1} class={outcome && `notice ${outcome.tone}`}>
        {outcome?.text}
      </p>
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
