import { once } from 'node:events';
import { createServer } from 'node:http';

export const featureAt = (latitude, longitude, properties = {}) => ({
  type: 'Feature',
  geometry: { type: 'Point', coordinates: [longitude, latitude] },
  properties,
});

/** A stand-in on loopback. `answer(text, response)` gives features, or nothing if it deals with the response itself. */
export async function startGeocoder(scope, answer = () => []) {
  const geocoder = { answer, asked: [], url: '' };
  const server = createServer(async (request, response) => {
    const text = new URL(request.url, 'http://localhost').searchParams.get('q');
    geocoder.asked.push({ text, at: performance.now(), agent: request.headers['user-agent'] });
    const features = await geocoder.answer(text, response);
    if (Array.isArray(features)) response.end(JSON.stringify({ type: 'FeatureCollection', features }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  scope.defer(() => server.close().closeAllConnections());
  geocoder.url = `http://127.0.0.1:${server.address().port}/search?key=secret&q={query}`;
  return geocoder;
}
