import { shopFields } from '../../catalog/validation.js';
import type { Path } from '../files/record-file.js';
import type { Mapping } from '../mapping/mapping.js';
import { Misfit, readDegrees } from './cells.js';
import { isEmptyGeometry, type Order, positionIn } from './position.js';
import { fitting, type Join, type RecordReader } from './record-reader.js';

export interface Location {
  readonly latitude: number | null;
  readonly longitude: number | null;
}

/** Lets `--map location=LAT+LON` name two columns. */
const joinHalves: Join = (values) => values.join(';');

const NOWHERE: Location = { latitude: null, longitude: null };

/** Half a location is none, and then both halves stay in the attributes. */
export function readLocation(record: RecordReader, { fields }: Mapping, order: Order): Location {
  const half = (field: 'latitude' | 'longitude'): { path: Path; degrees: number | Misfit } | undefined => {
    const path = record.find(fields.get(field))?.[0];
    return path && { path, degrees: fitting(shopFields[field], readDegrees(record.at(path))) };
  };
  const north = half('latitude');
  const east = half('longitude');
  if (typeof north?.degrees === 'number' && typeof east?.degrees === 'number') {
    record.remove(north.path);
    record.remove(east.path);
    const location = locationAt(north.degrees, east.degrees);
    if (location !== NOWHERE) return location;
  }
  for (const found of [north, east]) {
    if (found?.degrees instanceof Misfit) record.noteMisfit(found.path, found.degrees.reason);
    else if (found && !(north && east)) record.noteMisfit(found.path, 'is half a location');
  }
  return record.take(fields.get('location'), (value) => readPosition(value, order), joinHalves) ?? NOWHERE;
}

function readPosition(value: unknown, order: Order): Location | Misfit {
  const found = positionIn(value);
  if (!found && isEmptyGeometry(value)) return NOWHERE;
  const [longitude, latitude] =
    (found?.isOrdered || order === 'lon,lat' ? found?.pair : found?.pair.toReversed()) ?? [];
  return shopFields.latitude.safeParse(latitude).success && shopFields.longitude.safeParse(longitude).success
    ? locationAt(latitude as number, longitude as number)
    : new Misfit('is not a location in degrees');
}

/** Files write 0, 0 for a place that is unknown. The real one is in the open sea. */
function locationAt(latitude: number, longitude: number): Location {
  return latitude === 0 && longitude === 0 ? NOWHERE : { latitude, longitude };
}
