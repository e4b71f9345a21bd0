import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from './icon.js';
import type { Origin } from './state.js';

/** About 100 m, which is enough to find a shop, and all that the server needs to know. */
const rounded = (degrees: number): number => Number(degrees.toFixed(3));

function explain(error: GeolocationPositionError): string {
  if (error.code !== error.PERMISSION_DENIED) return 'Your position could not be found. Try again';
  if (!isSecureContext) return 'Browsers give your position only to pages on https. Move the map';
  return 'This page is not allowed to use your position. Allow it in your browser';
}

export function NearMe({ onFound }: { onFound(origin: Origin): void }): VNode {
  const [status, setStatus] = useState<{ busy?: boolean; problem?: string }>({});

  function locate(): void {
    setStatus({ busy: true });
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => {
        setStatus({});
        onFound({ location: { latitude: rounded(coords.latitude), longitude: rounded(coords.longitude) } });
      },
      (error) => setStatus({ problem: `${explain(error)}, or search for a town.` }),
      { timeout: 15_000, maximumAge: 60_000 },
    );
  }

  return (
    <>
      <button type="button" class="near-me" aria-busy={status.busy} onClick={locate}>
        <Icon name="locate" />
        <span>Near me</span>
      </button>
      {status.problem && (
        <p class="notice warn" role="alert">
          {status.problem}
          <button type="button" class="plain" aria-label="Dismiss" onClick={() => setStatus({})}>
            <Icon name="close" />
          </button>
        </p>
      )}
    </>
  );
}
