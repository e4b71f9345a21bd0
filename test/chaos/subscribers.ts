import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { range } from '../support/client.js';
import { until } from '../support/processes.js';
import { SHOPS } from './traffic.js';

const PASSING_ERRORS = ['UNAVAILABLE', 'OVERLOADED'];

const ofShop = (id) => ({
  selection: `shop(id: ${id}) { version }`,
  facts: [`shop ${id}`],
  valuesOf: ({ shop }) => [shop.version],
});

/** Each has the checker's facts that it shows, and so values that only rise. */
const WATCHED = [
  ...range(1, 10).map(ofShop),
  {
    selection: 'shops(ids: [1, 3]) { version categories { sort } }',
    facts: ['shop 1', 'shop 3', 'category'],
    valuesOf: ({ shops }) => [shops[0].version, shops[1].version, shops[0].categories[0].sort],
  },
  {
    selection: 'categories { id sort }',
    facts: ['category', 'label'],
    valuesOf: ({ categories }) => ['1', '2'].map((id) => categories.find((each) => each.id === id).sort),
  },
  {
    selection: 'searchShops(filter: { source: "kept" }) { totalCount }',
    facts: ['count'],
    valuesOf: ({ searchShops }) => [searchShops.totalCount],
  },
  {
    selection: 'searchShops(orderBy: REVIEWS_DESC, first: 1) { edges { node { reviewCount } } }',
    facts: ['most reviews'],
    valuesOf: ({ searchShops }) => [searchShops.edges[0].node.reviewCount ?? 0],
  },
  // Only the wanderer has a place.
  {
    selection:
      'shopClusters(bounds: { south: -85, west: -180, north: 85, east: 180 }, zoom: 0) { location { latitude } shop { version } }',
    facts: [`shop ${SHOPS}`],
    valuesOf: ({ shopClusters }) => [shopClusters[0]?.shop.version ?? 0],
  },
];

/**
 * Clients that go to another node whenever theirs fails, and now and then subscribe anew. No answer may be older
 * than the one before it, a first one must be as fresh as a read, and the last must be what a query gives.
 */
export function startSubscribers(scope, stack, checker, failures, clients) {
  let [pushed, connections] = [0, 0];

  function subscribe(client, { selection, facts, valuesOf }) {
    const subscriber = { selection, last: undefined, values: facts.map(() => 0) };
    let stop = () => {};
    subscriber.renew = () => {
      stop();
      let checkFirst = checker.begin(facts);
      const next = ({ data, errors }) => {
        subscriber.last = JSON.stringify(errors ?? data);
        if (errors?.every(({ extensions }) => PASSING_ERRORS.includes(extensions.code))) return;
        if (errors) return void failures.push(`${selection} was sent ${subscriber.last}`);
        const values = valuesOf(data);
        checkFirst?.(values);
        checkFirst = undefined;
        if (values.some((value, index) => value < subscriber.values[index]))
          checker.stale.push(`${selection} was sent ${values} after ${subscriber.values}`);
        subscriber.values = values;
        pushed++;
      };
      const error = (cause) =>
        failures.push(`${selection} ended with ${cause.reason ?? JSON.stringify(cause)}`);
      stop = client.subscribe({ query: `subscription { ${selection} }` }, { next, error, complete() {} });
    };
    subscriber.renew();
    return subscriber;
  }

  const subscribers = range(0, clients).flatMap(() => {
    const client = createClient({
      url: () => `${stack.nodes[connections++ % stack.nodes.length].url.replace('http', 'ws')}/graphql`,
      webSocketImpl: WebSocket,
      retryAttempts: Number.POSITIVE_INFINITY,
      shouldRetry: () => true,
      retryWait: () => sleep(100),
    });
    scope.defer(() => client.dispose().catch(() => {}));
    return WATCHED.map((watched) => subscribe(client, watched));
  });
  // Half keep their subscriptions throughout.
  let renewals = 0;
  const renewing = setInterval(() => subscribers[renewals++ % (subscribers.length / 2)]?.renew(), 250);
  scope.defer(() => clearInterval(renewing));

  async function behind() {
    const answers = new Map();
    for (const { selection } of WATCHED)
      answers.set(selection, JSON.stringify((await stack.nodes[0].query(`{ ${selection} }`)).data));
    return subscribers.filter(({ selection, last }) => last !== answers.get(selection));
  }

  return {
    /** Call it when nothing writes any more. Each subscriber has `settleMs` to be right. Gives the number of answers that were checked. */
    async finish(settleMs) {
      clearInterval(renewing);
      if (checker.stale.length + failures.length > 0) return pushed;
      await stack.nodes[0].admin('mutation { updateCategory(id: 1, input: {}) { id } }');
      await until('subscribers', async () => (await behind()).length === 0, settleMs).catch(async () => {
        for (const { selection, last } of await behind())
          checker.stale.push(`${selection} was left at ${last}`);
      });
      return pushed;
    },
  };
}
