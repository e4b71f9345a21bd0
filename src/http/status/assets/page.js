const TIERS = { memory: 'Memory', bloom: 'Bloom filter', redis: 'Redis', postgres: 'Postgres' };
const SECONDS_SHOWN = 60;

/** One snapshot a second, oldest first. */
let snapshots = [];
let timer;

const byId = (id) => document.getElementById(id);
const number = (value) => Math.round(value).toLocaleString('en');
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Strings are added as text, so nothing that a client sent can become markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function fillTable(id, headings, rows, whenEmpty = '') {
  const row = (tag, cells) => element('tr', '', ...cells.map((cell) => element(tag, '', cell)));
  const body = rows.map((cells) => row('td', cells));
  byId(id).replaceChildren(row('th', rows.length > 0 ? headings : [whenEmpty]), ...body);
}

/** A read that joined a load needed no I/O of its own, so it counts as memory. */
function readsBetween(earlier, later) {
  const grown = (tier) => later.stats.reads[tier] - earlier.stats.reads[tier];
  return Object.keys(TIERS).map((tier) => grown(tier) + (tier === 'memory' ? grown('join') : 0));
}

function showTiers(first, last) {
  const reads = readsBetween(first, last);
  const seconds = (last.at - first.at) / 1000 || 1;
  const tiles = Object.entries(TIERS).map(([tier, title], index) => {
    const share = `${((100 * reads[index]) / (sum(reads) || 1)).toFixed(1)}%`;
    const rate = `${number(reads[index] / seconds)} a second`;
    return element('li', tier, title, element('strong', '', share), element('small', '', rate));
  });
  byId('tiers').replaceChildren(...tiles);

  const columns = snapshots.slice(1).map((snapshot, index) => readsBetween(snapshots[index], snapshot));
  const tallest = Math.max(1, ...columns.map(sum));
  const bar = (count, index) => {
    const made = element('span', Object.keys(TIERS)[index]);
    made.style.height = `${(100 * count) / tallest}%`;
    return made;
  };
  byId('history').replaceChildren(...columns.map((column) => element('div', '', ...column.map(bar))));
}

function showLatency(first, last) {
  const buckets = last.latency.map(({ upTo, count }, index) => ({
    upTo,
    count: count - first.latency[index].count,
  }));
  const requests = buckets.at(-1).count;
  const rows = [50, 90, 99, 99.9, 100].map((percent) => {
    const { upTo } = buckets.find(({ count }) => count >= (requests * percent) / 100);
    return [`${percent}%`, upTo === '+Inf' ? `over ${buckets.at(-2).upTo} s` : `${upTo * 1000} ms`];
  });
  fillTable(
    'latency',
    [`Of ${number(requests)} requests`, 'Within'],
    requests > 0 ? rows : [],
    'No requests',
  );
}

function showHealth({ ready, followerLag, redis, memory }) {
  const redisIsUp = redis?.healthy;
  byId('health').replaceChildren(
    element(
      'li',
      followerLag < 1000 ? 'good' : 'bad',
      `${ready ? 'Synced' : 'No database for'} ${number(followerLag)} ms${ready ? ' ago' : ''}`,
    ),
    redis
      ? element('li', redisIsUp ? 'good' : 'bad', redisIsUp ? 'Redis up' : 'Redis down')
      : element('li', '', 'No Redis'),
    element('li', '', `${number(memory.entries)} entries, ${number(memory.bytes / 2 ** 20)} MB`),
  );
}

function show() {
  const last = snapshots.at(-1);
  const { stats } = last;
  showHealth(last);
  showTiers(snapshots[0], last);
  showLatency(snapshots[0], last);

  const hotKeys = last.hotKeys.slice(0, 5).map(({ key, readsPerSecond }) => [key, number(readsPerSecond)]);
  fillTable('hot-keys', ['Key', 'Reads a second'], hotKeys, 'No key is hot');
  const nodes = last.nodes.map(({ name, applied, behind }) => [name, number(applied), number(behind)]);
  fillTable('nodes', ['Node', 'At change', 'Behind'], nodes, 'Unknown while the database is unreachable');
  const bans = last.bans.map(({ client, reason, until }) => [
    client,
    reason.toLowerCase().replace('_', ' '),
    new Date(until).toLocaleTimeString(),
  ]);
  fillTable('bans', ['Client', 'For', 'Until'], bans, 'No one is banned');

  const counts = (pairs) => Object.entries(pairs).map(([title, count]) => [title, number(count)]);
  const shield = {
    'Queries to Postgres': stats.queries,
    'Keys refreshed': stats.rebuilds.done,
    'Lock waits': stats.lockWaits,
    Shed: stats.shed,
  };
  fillTable('shield', ['Event', 'Count'], counts(shield));
  const audit = {
    'Compared with Postgres': stats.audited,
    'Found wrong and repaired': stats.auditMismatches,
  };
  fillTable('audit', ['Entries', 'Count'], last.audit ? counts(audit) : [], 'The audit is off');
}

function askForToken(problem) {
  sessionStorage.removeItem('token');
  byId('problem').textContent = problem;
  byId('login').hidden = false;
  byId('status').hidden = true;
}

async function poll() {
  clearTimeout(timer);
  try {
    const response = await fetch('status.json', {
      headers: { authorization: `Bearer ${sessionStorage.getItem('token')}` },
    });
    const body = await response.json();
    // Polling on with a wrong token would earn a ban.
    if (!response.ok)
      return askForToken(response.status === 401 ? 'That is not the admin token.' : body.errors[0].message);
    // Counters start again with the process.
    if (body.startedAt !== snapshots.at(-1)?.startedAt) snapshots = [];
    snapshots = [...snapshots.slice(-SECONDS_SHOWN), { ...body, at: performance.now() }];
    byId('problem').textContent = '';
    byId('login').hidden = true;
    byId('status').hidden = false;
    show();
  } catch (error) {
    byId('problem').textContent = `The node is not answering: ${error.message}`;
  }
  timer = setTimeout(poll, 1000);
}

byId('login').addEventListener('submit', (event) => {
  event.preventDefault();
  sessionStorage.setItem('token', byId('token').value.trim());
  poll();
});

if (sessionStorage.getItem('token')) poll();
else askForToken('');
