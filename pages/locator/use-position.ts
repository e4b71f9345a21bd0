import { useState } from 'preact/hooks';
import { words } from '../shared/language.js';
import type { Location } from '../shared/map/geometry.js';

/** About 100 m, which is enough to find a shop, and all that the server needs to know. */
const rounded = (degrees: number): number => Number(degrees.toFixed(3));

function explain(error: GeolocationPositionError): string {
  if (error.code !== error.PERMISSION_DENIED) return words.positionUnknown;
  return isSecureContext ? words.positionDenied : words.positionInsecure;
}

export interface Positioning {
  busy?: boolean;
  problem?: string;
  locate(onFound: (location: Location) => void): void;
  dismiss(): void;
}

/** Asks the browser where the visitor is. */
export function usePosition(): Positioning {
  const [status, setStatus] = useState<Pick<Positioning, 'busy' | 'problem'>>({});
  return {
    ...status,
    dismiss: () => setStatus({}),
    locate(onFound) {
      setStatus({ busy: true });
      navigator.geolocation.getCurrentPosition(
        ({ coords }) => {
          setStatus({});
          onFound({ latitude: rounded(coords.latitude), longitude: rounded(coords.longitude) });
        },
        (error) => setStatus({ problem: explain(error) }),
        { timeout: 15_000, maximumAge: 60_000 },
      );
    },
  };
}
