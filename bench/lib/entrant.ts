import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../../test/support/postgres.js';
import { seeded } from '../../test/support/random.js';
import { churnDuring } from './churn.js';
import { applyLoad } from './load.js';
import { cpuOf, median, memoryOf, percentile, watchSteal } from './measure.js';
import { FORMS, registration } from './requests.js';
import { search } from './searches.js';
import { startServer } from './servers.js';
import { zipf } from './skew.js';

/** Brute force is slow, so it checks a few answers, after the load that they were part of. */
const SAMPLE_EVERY_MS = 200;

/** One server under one workload. */
export class Entrant {
  private samples = [];
  private sampledAt = 0;
  checked = 0;

  constructor({ name, peer, form = FORMS.POST }, workload, sides, side) {
    Object.assign(this, { name, peer, form, workload, sides, side });
    // Entrants that share a Redis must not repeat each other's positions.
    side.entrants = (side.entrants ?? 0) + 1;
    const random = seeded(side.entrants);
    const id = zipf(sides.data.count, random);
    const ratings = side.ratings.after();
    this.nextPost = workload.filter
      ? () => this.sampledSearch(workload.filter(id(), random))
      : () => workload.request(id, random, ratings);
  }

  async start(scope, settings) {
    const { side, sides, peer } = this;
    this.server = await startServer(scope, side, peer, settings);
    // They last through all turns, as an application's do. A new connection would compile the triggers again.
    this.writers = connect(scope, side.url);
    this.pids = {
      server: this.server.process.pid,
      postgres: Number.parseInt(readFileSync(join(sides.postgres.data, 'postmaster.pid'), 'utf8'), 10),
      redis: Number(/process_id:(\d+)/.exec(await side.redis.client.info('server'))[1]),
    };
    if (this.form.persisted) await this.server.post(registration(this.nextPost()));
    if (peer === 'bare') await this.fixAnswer();
  }

  /** The bare server gets the same requests, and gives one typical answer to all of them. */
  private async fixAnswer() {
    const { nextPost } = this;
    const { expected } = nextPost();
    await this.server.http('/', { method: 'PUT', body: JSON.stringify({ data: expected() }) });
    this.nextPost = () => ({ ...nextPost(), expected });
  }

  /** A server is suspended between its turns, so that its background work takes nothing from the others. */
  suspend() {
    // It would end idle connections as it woke, just as they were used.
    this.server.close();
    this.server.process.signal('SIGSTOP');
  }

  resume() {
    this.server.process.signal('SIGCONT');
  }

  /** A node that is killed would hold up the next one's writes. */
  async stop() {
    this.resume();
    this.server.close();
    await this.server.process.stop('SIGTERM');
  }

  /** Sends requests for some seconds, or until `requests` have been sent, and returns what they cost. */
  async measure({ seconds = 120, requests = Number.POSITIVE_INFINITY }, nextPost = this.nextPost) {
    const { server, form } = this;
    const queries = () => (this.peer ? Number.NaN : server.metric('queries_total'));
    const cpu = () => Object.values(this.pids).map(cpuOf);
    const [queriesBefore, cpuBefore, stolen, start] = [
      await queries(),
      cpu(),
      watchSteal(),
      performance.now(),
    ];

    let left = requests;
    const load = applyLoad(server.url, () => left-- > 0 && form.from(nextPost), seconds);
    const latencies = await (this.workload.filter ? this.withChanges(load) : load);

    const elapsed = (performance.now() - start) / 1000;
    const operations = latencies.length * (form.operations ?? 1);
    const [own, postgres, redis] = cpu().map((after, index) => (after - cpuBefore[index]) / operations);
    const total = own + postgres + redis;
    const cost = {
      cpu: this.workload.countsServerOnly ? own : total,
      own,
      postgres,
      redis,
      total,
      steal: stolen(),
      queries: (100 * ((await queries()) - queriesBefore)) / operations,
      rate: operations / elapsed,
      p50: median(latencies),
      p99: percentile(latencies, 99),
      memory: memoryOf(this.pids.server),
    };
    this.checkSamples();
    return cost;
  }

  private withChanges(load) {
    const { side, sides, workload } = this;
    if (workload.changesPerSecond)
      return churnDuring(load, this.writers, sides.data.count, workload.changesPerSecond);
    return side.ratings.changeDuring(load, this.server);
  }

  /** An answer is kept only if nothing changed while it was made, so that just one answer is right. */
  private sampledSearch(filter) {
    const { ratings } = this.side;
    const changes = ratings.isChanging || this.workload.changesPerSecond ? undefined : ratings.changes.length;
    return search(
      filter,
      {
        keep: (data) => {
          if (changes !== ratings.changes.length || performance.now() < this.sampledAt + SAMPLE_EVERY_MS)
            return;
          this.sampledAt = performance.now();
          this.samples.push({ filter, data, changes });
        },
      },
      this.workload.question,
    );
  }

  private checkSamples() {
    // Redis has a larger Earth, and keeps positions to within a metre.
    const slackOf = (meters) => (this.peer ? 1 + meters / 2000 : 0.001 + meters / 1e6);
    for (const { filter, data, changes } of this.samples.splice(0)) {
      try {
        this.sides.bruteForce[this.workload.check ?? this.workload.question ?? 'page'](
          filter,
          data,
          this.side.ratings.after(changes),
          slackOf,
        );
      } catch (cause) {
        throw new Error(`${this.name} gave a wrong answer to ${JSON.stringify(filter)}.`, { cause });
      }
      this.checked++;
    }
  }
}
