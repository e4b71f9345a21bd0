import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** One proxied connection. Each direction can be held up, and then queues what arrives. */
class Link {
  private queued = { up: [], down: [] };
  private holds = { up: new Set(), down: new Set() };

  constructor(
    private client,
    private server,
  ) {}

  send(direction, chunk) {
    if (this.holds[direction].size > 0) this.queued[direction].push(chunk);
    else (direction === 'up' ? this.server : this.client).write(chunk);
  }

  /** Returns the function that lets go. */
  hold(...directions) {
    const token = {};
    for (const direction of directions) this.holds[direction].add(token);
    return () => {
      for (const direction of directions) {
        this.holds[direction].delete(token);
        for (const chunk of this.queued[direction].splice(0)) this.send(direction, chunk);
      }
    };
  }

  destroy() {
    this.client.destroy();
    this.server.destroy();
  }
}

/** A TCP proxy on loopback that can fail as networks do. */
export class FaultProxy {
  port;
  links = new Set();
  /** How often the client spoke after the server had. */
  roundTrips = 0;
  /** Those that name a shop. A node's timers talk to Redis too, at any moment. */
  shopRoundTrips = 0;
  private refusing = false;
  private thaws;
  private watchers = new Set();

  constructor(public target) {}

  async listen(scope) {
    const server = createServer({ noDelay: true }, (client) => this.accept(client));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    this.port = server.address().port;
    scope.defer(() => {
      server.close();
      this.cut();
    });
    return this;
  }

  /** Resets every connection and refuses new ones. */
  cut() {
    this.refusing = true;
    for (const link of this.links) link.destroy();
  }

  /** Goes silent, on new connections too. */
  freeze() {
    this.thaws ??= [...this.links].map((link) => link.hold('up', 'down'));
  }

  mend() {
    const thaws = this.thaws ?? [];
    this.refusing = false;
    this.thaws = undefined;
    for (const thaw of thaws) thaw();
  }

  /** Calls `action(link)` before such bytes from the client are passed on. Returns the function that stops it. */
  onRequest(pattern, action) {
    const watcher = (link, chunk) => pattern.test(chunk.toString()) && action(link);
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }

  /** For subclasses: sees each chunk before it is passed on. */
  protected observe(_link) {
    return { up(_chunk) {}, down(_chunk) {} };
  }

  private accept(client) {
    if (this.refusing) return client.resetAndDestroy();
    const server = connect({ port: this.target, host: '127.0.0.1', noDelay: true });
    const link = new Link(client, server);
    const observer = this.observe(link);
    this.links.add(link);
    this.thaws?.push(link.hold('up', 'down'));

    let lastDirection = 'down';
    let wasAnswered = true;
    for (const [direction, from, to] of [
      ['up', client, server],
      ['down', server, client],
    ]) {
      from.on('data', (chunk) => {
        if (direction === 'up' && lastDirection === 'down') this.roundTrips++;
        lastDirection = direction;
        if (direction === 'down') wasAnswered = true;
        else if (wasAnswered && chunk.includes(':shop:')) {
          this.shopRoundTrips++;
          wasAnswered = false;
        }
        if (direction === 'up') for (const watcher of this.watchers) watcher(link, chunk);
        observer[direction](chunk);
        link.send(direction, chunk);
      });
      from.on('error', () => {});
      from.on('close', () => {
        this.links.delete(link);
        to.destroySoon();
      });
    }
  }
}
