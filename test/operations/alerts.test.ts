import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { testScope } from '../support/fixtures.js';
import { run, scratchFolder } from '../support/processes.js';
import { pathOf } from '../support/programs.js';

const RULES = resolve('deploy/alerts.yaml');

/** One sample a minute, in promtool's notation. */
const HEALTHY = {
  up: '1x20',
  breakwater_follower_lag_seconds: '0.2x20',
  breakwater_redis_up: '1x20',
  breakwater_internal_errors_total: '0x20',
  'breakwater_requests_total{status="200"}': '0+600x20',
};
const histogram = (name, fast, slow) => ({
  [`breakwater_${name}_seconds_bucket{le="0.05"}`]: `0+${fast}x20`,
  [`breakwater_${name}_seconds_bucket{le="1"}`]: `0+${fast + slow}x20`,
  [`breakwater_${name}_seconds_bucket{le="+Inf"}`]: `0+${fast + slow}x20`,
});
const DIES = { up: '1x9 0x10', breakwater_follower_lag_seconds: '0.2x9 stale' };
const ANOTHER_NODE = { 'breakwater_follower_lag_seconds{job="shops",instance="b"}': '0.2x20' };

/** How a node differs from a healthy one, and the alerts that are firing after 20 minutes. */
const CASES = [
  ['all is well', { ...histogram('write_wait', 99, 1), ...histogram('request_duration', 999, 1) }, []],
  ['there is no Redis by choice', { breakwater_redis_up: '_' }, []],
  ['Redis fails with the breaker closed', { breakwater_redis_up: '1x15 0x4' }, ['RedisDown']],
  ['Redis fails for a moment', { breakwater_redis_up: '1x19 0' }, []],
  ['one node of two dies', { ...DIES, ...ANOTHER_NODE }, ['NodeDown']],
  ['the only node dies', DIES, ['NodeDown', 'NoNodes']],
  ['the only node is no longer a target', { ...DIES, up: '1x9 stale' }, ['NoNodes']],
  ['a node restarts', { up: '1x19 0', breakwater_follower_lag_seconds: '0.2x19 stale' }, []],
  ['a node never starts', { 'up{job="breakwater",instance="c"}': '0x20' }, ['NodeDown']],
  ['some other program is down', { 'up{job="other",instance="c"}': '0x20' }, []],
  [
    'one internal error is sent with status 200',
    { breakwater_internal_errors_total: '0x15 1x4' },
    ['InternalErrors'],
  ],
  ['the last internal error was long ago', { breakwater_internal_errors_total: '0 1x19' }, []],
  ['the follower lags', { breakwater_follower_lag_seconds: '0+1x20' }, ['FollowerLag']],
  ['an entry was wrong', { breakwater_audit_mismatches_total: '0x15 1x4' }, ['AuditMismatch']],
  ['requests fail', { 'breakwater_requests_total{status="503"}': '0+12x20' }, ['ServerErrors']],
  ['load is shed', { breakwater_shed_total: '0+1x20' }, ['SheddingLoad']],
  ['writes wait', histogram('write_wait', 1, 9), ['SlowWrites']],
  ['requests are slow', histogram('request_duration', 9, 1), ['SlowRequests']],
  ['refreshes fail', { 'breakwater_rebuilds_total{outcome="failed"}': '0+1x20' }, ['RefreshesFailing']],
  ['the identity keeps changing', { breakwater_identity_changes_total: '0+1x20' }, ['IdentityFlapping']],
];

async function expectPromtool(...args) {
  const { code, stdout, stderr } = await run(pathOf('promtool'), args);
  expect(code, stdout + stderr).toBe(0);
}

function onNode(series) {
  const [name, labels = '}'] = series.split('{');
  return labels.includes('instance=') ? series : `${name}{job="shops",instance="a",${labels}`;
}

test('promtool accepts the rules', () => expectPromtool('check', 'rules', RULES));

test('each alert fires when it should, and no other with it', async () => {
  const tests = CASES.map(([name, series, firing]) => ({
    name,
    interval: '1m',
    input_series: Object.entries({ ...HEALTHY, ...series }).map(([each, values]) => ({
      series: onNode(each),
      values,
    })),
    promql_expr_test: [
      {
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
        eval_time: '20m',
        exp_samples: firing.map((alert) => ({ labels: `{alertname="Breakwater${alert}"}`, value: 1 })),
      },
    ],
  }));
  const file = join(scratchFolder(testScope()), 'tests.yaml');
  writeFileSync(file, JSON.stringify({ rule_files: [RULES], tests }));
  await expectPromtool('test', 'rules', file);
});

test('every alert has a case', () => {
  const alerts = readFileSync(RULES, 'utf8').match(/(?<=alert: Breakwater)\w+/g);
  expect(new Set(CASES.flatMap(([, , firing]) => firing))).toEqual(new Set(alerts));
});

test("the dashboard's queries are valid, and show every metric that an alert reads", async () => {
  const { panels } = JSON.parse(readFileSync('deploy/grafana-dashboard.json', 'utf8'));
  const queries = panels.flatMap(({ targets }) =>
    targets.map(({ expr }) => expr.replaceAll('$__rate_interval', '5m')),
  );
  const rules = queries.map((expr, index) => ({ record: `query${index}`, expr }));
  const file = join(scratchFolder(testScope()), 'rules.yaml');
  writeFileSync(file, JSON.stringify({ groups: [{ name: 'dashboard', rules }] }));
  await expectPromtool('check', 'rules', file);

  const read = readFileSync(RULES, 'utf8').match(/breakwater_\w+/g);
  expect(read.filter((metric) => !queries.join().includes(metric))).toEqual([]);
});
