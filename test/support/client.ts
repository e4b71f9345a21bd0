import { Agent, request } from 'node:http';
import { gunzipSync } from 'node:zlib';

export const ADMIN_TOKEN = '7c1e5b09d3a84f62be90c47a1d58f3e6';
export const AS_ADMIN = { authorization: `Bearer ${ADMIN_TOKEN}` };

/** Talks to one server. */
export class Client {
  private agent = new Agent({ keepAlive: true, maxFreeSockets: 1000 });

  constructor(public url) {}

  /** Sends exactly these headers, unlike fetch. */
  http(path, { method = 'GET', headers = {}, body } = {}) {
    return new Promise((resolve, reject) => {
      const sent = request(this.url + path, { method, headers, agent: this.agent }, (res) => {
        const pieces = [];
        res.on('error', reject).on('data', (piece) => pieces.push(piece));
        res.on('end', () => {
          const bytes = Buffer.concat(pieces);
          const text = String(res.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes);
          const json = text && /json/.test(res.headers['content-type']) ? JSON.parse(text) : undefined;
          resolve({
            status: res.statusCode,
            headers: res.headers,
            text,
            json,
            data: json?.data,
            code: json?.errors?.[0].extensions.code,
          });
        });
      });
      sent.on('error', reject).end(body);
    });
  }

  post(payload, headers = {}) {
    const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
    return this.http('/graphql', {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body,
    });
  }

  get(query, headers = {}) {
    return this.http(`/graphql?query=${encodeURIComponent(query)}`, {
      headers: { 'apollo-require-preflight': '1', ...headers },
    });
  }

  query(query, variables, headers) {
    return this.post({ query, variables }, headers);
  }

  admin(query, variables) {
    return this.query(query, variables, AS_ADMIN);
  }

  /** The data of an admin's operation, which must succeed. */
  async must(query, variables) {
    return dataOf(await this.admin(query, variables));
  }

  /** The data of an anonymous query, which must succeed. */
  async read(query, variables) {
    return dataOf(await this.query(query, variables));
  }

  shop(id, headers) {
    return this.query(`{ shop(id: "${id}") { name } }`, undefined, headers);
  }

  /** The shop's name, or null if there is no such shop. */
  async name(id) {
    return dataOf(await this.shop(id)).shop?.name ?? null;
  }

  async names(ids) {
    const { shops } = await this.read('query ($ids: [ID!]!) { shops(ids: $ids) { name } }', { ids });
    return shops.map((shop) => shop?.name ?? null);
  }

  /** Reads often enough that the shop is in every tier, and the whole response is cached. */
  async warm(id) {
    await this.name(id);
    await this.name(id);
    return this.name(id);
  }

  tryRename(id, name) {
    return this.admin(
      'mutation ($id: ID!, $name: String) { updateShop(id: $id, input: { name: $name }) { name } }',
      { id, name },
    );
  }

  async rename(id, name) {
    dataOf(await this.tryRename(id, name));
  }

  /** The value of one series, given without the `breakwater_` prefix. */
  async metric(series) {
    const { text } = await this.http('/metrics');
    const line = text.split('\n').find((each) => each.startsWith(`breakwater_${series} `));
    if (!line) throw new Error(`There is no metric ${series}.`);
    return Number(line.split(' ').at(-1));
  }

  close() {
    this.agent.destroy();
  }
}

function dataOf(response) {
  if (!response.data || response.json.errors) throw new Error(`Got ${response.status}: ${response.text}`);
  return response.data;
}

export const range = (from, count) => Array.from({ length: count }, (_, index) => from + index);
