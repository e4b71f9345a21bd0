import { unavailable } from '../../base/errors.js';
import type { BanList } from '../../graphql/context.js';
import type { Ban } from '../../graphql/generated.js';
import { nameOf } from '../limits/bans.js';
import type { ListedBan } from './overview.js';
import { type Peer, type Peers, patiently } from './peers.js';
import { listed, type Reported } from './report.js';
import type { ReportTable } from './report-table.js';

/** The bans of all nodes. Without Redis a ban holds only on the node that made it, whose report then lists it. */
export class AllBans implements BanList {
  constructor(
    private readonly node: Pick<Reported, 'bans' | 'cache'>,
    private readonly peers: Peers,
    private readonly table: ReportTable | undefined,
  ) {}

  async list(): Promise<Ban[]> {
    const [own, { peers }] = await Promise.all([this.node.bans.list(), this.peers.list()]);
    const others = this.merged(peers).filter((other) => !own.some((ban) => nameOf(ban) === nameOf(other)));
    return [
      ...own,
      ...others.map(({ endsIn, ...ban }) => ({ ...ban, until: new Date(Date.now() + endsIn) })),
    ];
  }

  async lift(client: string): Promise<boolean> {
    const wasHere = await this.node.bans.lift(client);
    const { peers, isCurrent } = await this.peers.list();
    const holders = peers.filter((peer) => bansOf(peer).some((ban) => ban.client === client));
    const mayHaveMissed = !wasHere && !isCurrent && !this.node.cache.status().redis?.healthy;
    if (holders.length === 0 && !mayHaveMissed) return wasHere;
    const ids = holders.map(({ id }) => id);
    const asking = isCurrent ? this.table?.askToLift(ids, client) : undefined;
    if (asking && (await patiently(asking.then(() => true)))) return true;
    throw unavailable('Postgres did not answer, so any other node that made this ban keeps it.');
  }

  /** One for each client and reason, with its latest end. */
  merged(peers: Peer[]): ListedBan[] {
    const byEnd = [...listed(this.node.bans), ...peers.flatMap(bansOf)].sort((a, b) => a.endsIn - b.endsIn);
    const latest = new Map(byEnd.map((ban) => [nameOf(ban), ban]));
    return [...latest.values()].sort((a, b) => a.client.localeCompare(b.client));
  }
}

/** The bans of a node that has gone bind nobody. */
function bansOf({ state, report, age }: Peer): ListedBan[] {
  if (state !== 'live') return [];
  return report.bans.map((ban) => ({ ...ban, endsIn: ban.endsIn - age })).filter(({ endsIn }) => endsIn > 0);
}
