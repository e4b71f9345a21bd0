import type { JSX } from 'preact';
import { counted, formatNumber } from '../../shared/text.js';
import { undoAction } from '../history/undo-toast.js';
import { hashOf, type Params } from '../route.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { useStore } from '../ui/store.js';
import { useAction } from '../ui/use-action.js';
import { useLiveQuery } from '../ui/use-live-query.js';
import { type PositionRun, positionRun, resumeRun, startRun, stopRun } from './position-run.js';
import { UnplacedDocument } from './positions.generated.js';

/** Says how many shops have no position, and finds them. */
export function PositionsBar({ params }: { params: Params }): JSX.Element | null {
  const run = useStore(positionRun);
  const { data } = useLiveQuery(UnplacedDocument, { withTowns: params.position === 'town' });
  const rate = data?.geocoderRate ?? undefined;
  if (run) return <Run run={run} rate={rate} />;

  const [none, atTown] = [data?.none.totalCount ?? 0, data?.atTown?.totalCount ?? 0];
  if (atTown > 0) {
    return (
      <div class="notice row positions">
        <span>
          {counted(atTown, 'shop is', 'shops are')} at the middle of a town.
          {!rate && ' To look up addresses, the server needs GEOCODER_URL.'}
        </span>
        {rate && (
          <button type="button" onClick={() => startRun(true, none + atTown)}>
            Look up addresses
          </button>
        )}
      </div>
    );
  }
  if (none === 0) return null;
  return (
    <div class="notice row positions">
      <span>
        <a href={hashOf('shops', { position: 'none' })}>
          {counted(none, 'shop has', 'shops have')} no position
        </a>
        , and so no pin on the map.
      </span>
      <button type="button" onClick={() => startRun(false, none)}>
        Find positions
      </button>
    </div>
  );
}

function Run({ run, rate }: { run: PositionRun; rate: number | undefined }): JSX.Element {
  const { state, tried, remaining, atAddress, atTown, notFound, failed, problem, actionId } = run;
  const isBusy = state === 'running' || state === 'stopping';
  const close = (): void => positionRun.set(undefined);
  const undo = useAction(() => undoAction(actionId as string).then(close));
  const link = (position: string, text: string): JSX.Element => (
    <a href={hashOf('shops', { position })}>{text}</a>
  );
  const button = (text: string, onClick: () => void, isDisabled: boolean = undo.busy): JSX.Element => (
    <button type="button" aria-disabled={isDisabled} onClick={() => isDisabled || onClick()}>
      {text}
    </button>
  );
  return (
    <section class="notice row positions" aria-label="Finding positions">
      <span aria-live={isBusy ? 'off' : 'polite'}>
        {state === 'done'
          ? 'Done. '
          : `${isBusy ? 'Finding' : 'Stopped at'} ${formatNumber(tried)} of ${formatNumber(tried + remaining)}. `}
        {rate && `${formatNumber(atAddress)} at their address, `}
        {link('town', `${formatNumber(atTown)} at the middle of their town`)},{' '}
        {link('none', `${formatNumber(notFound)} not found`)}.{' '}
        {isBusy &&
          rate &&
          `About ${counted(Math.ceil(remaining / rate / 60), 'minute')} to go at ${rate} a second. Keep this page open. `}
        {state === 'done' && notFound > 0 && 'Check their town, region and country. '}
        {failed > 0 && `The geocoder failed for ${formatNumber(failed)}: ${problem}.`}
      </span>
      {isBusy && button(state === 'stopping' ? 'Stopping…' : 'Stop', stopRun)}
      {state === 'stopped' && button('Resume', resumeRun)}
      {!isBusy && actionId && button('Undo', undo.run)}
      {!isBusy && button('Close', close)}
      {isBusy && <progress aria-label="Shops tried" value={tried} max={tried + remaining} />}
      <ErrorNotice error={undo.error ?? run.error} />
    </section>
  );
}
