import { FaultProxy } from './proxy.js';

export const SHOP_LOAD = /^select .* from "shops" where "shops"."id" = any/s;
export const SHOP_UPDATE = /^update "shops"/;
/** Any read of shops for the search index. Of those, one kind reads some ids, and one compares the whole table. */
export const INDEX_READ = /as indexed/;
export const INDEX_ROWS = /as indexed.* id = any/s;
export const INDEX_HASHES = /^(?!.*"name").*as indexed/s;
/** Finds the shops with an external id or a private attribute. */
export const UNINDEXED = /^select string_agg\(id::text, ' '\) from "shops"/;
export const BLOOM_SCAN = /as id_text/;

const SSL_REQUEST = 80_877_103;

/** Splits a stream into the protocol's messages. A client's have no type byte until it has started up. */
function messageReader(startsUntyped, onMessage) {
  let buffer = Buffer.alloc(0);
  let offset = startsUntyped ? 0 : 1;
  return (chunk) => {
    buffer = Buffer.concat([buffer, chunk]);
    while (buffer.length >= offset + 4 && buffer.length >= offset + buffer.readInt32BE(offset)) {
      const end = offset + buffer.readInt32BE(offset);
      const untyped = offset === 0 && (buffer.readInt32BE(4) === SSL_REQUEST ? 'ssl' : 'startup');
      onMessage(untyped || String.fromCharCode(buffer[0]), buffer.subarray(offset + 4, end));
      buffer = buffer.subarray(end);
      if (untyped !== 'ssl') offset = 1;
    }
  };
}

/** Sees each statement that a client runs, so that tests count queries without asking the product. */
export class PostgresProxy extends FaultProxy {
  private counts = new Map();
  private rules = new Set();
  private running = new Map();

  count(pattern) {
    return [...this.counts].reduce((sum, [text, count]) => sum + (pattern.test(text) ? count : 0), 0);
  }

  /** Statements that the client has sent and Postgres has not finished. */
  inFlight(pattern) {
    return [...this.running].filter(([link, text]) => this.links.has(link) && pattern.test(text)).length;
  }

  /** Calls `action(link, answered)` before each such statement is passed on. Returns the function that stops it. */
  on(pattern, action) {
    const rule = { pattern, action };
    this.rules.add(rule);
    return () => this.rules.delete(rule);
  }

  /** Holds back the reply to the next such statement. `answered` resolves once Postgres has run it. */
  holdReply(pattern) {
    const hold = { release: undefined };
    hold.answered = new Promise((resolve) => {
      const stop = this.on(pattern, (link, answered) => {
        stop();
        hold.release = link.hold('down');
        resolve(answered);
      });
    });
    return hold;
  }

  /** Holds back the replies to all such statements, until the returned function is called. */
  holdReplies(pattern) {
    const releases = [];
    const stop = this.on(pattern, (link) => releases.push(link.hold('down')));
    return () => {
      stop();
      for (const release of releases) release();
    };
  }

  slowDown(pattern, ms) {
    return this.on(pattern, (link) => setTimeout(link.hold('up'), ms));
  }

  followerLinks() {
    return [...this.links].filter((link) => link.isFollower);
  }

  protected override observe(link) {
    const prepared = new Map();
    let answer = () => {};
    let askedForTls = false;
    const execute = (text) => {
      this.counts.set(text, (this.counts.get(text) ?? 0) + 1);
      this.running.set(link, text);
      const answered = new Promise((resolve) => {
        answer = resolve;
      });
      for (const { pattern, action } of [...this.rules]) if (pattern.test(text)) action(link, answered);
    };
    const up = messageReader(true, (type, body) => {
      const [first, second] = body.toString().split('\0', 2);
      if (type === 'ssl') askedForTls = true;
      if (type === 'startup') link.isFollower = body.includes('breakwater-follower');
      if (type === 'P') prepared.set(first, second.trim());
      if (type === 'B') execute(prepared.get(second));
      if (type === 'Q') execute(first.trim());
    });
    const down = messageReader(false, (type) => {
      if (type !== 'Z') return;
      this.running.delete(link);
      answer();
    });
    return {
      up,
      down(chunk) {
        // The tests' server declines TLS, with one byte that is no message.
        down(askedForTls ? chunk.subarray(1) : chunk);
        askedForTls = false;
      },
    };
  }
}
