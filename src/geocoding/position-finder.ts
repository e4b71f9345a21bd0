import { setTimeout as sleep } from 'node:timers/promises';
import { scheduler } from '../base/scheduler.js';
import type { Geocoder } from './geocoder.js';
import { type ShopTown, ShopTowns } from './shop-towns.js';
import { nextUnplaced, type Position, sampleOfTowns, type Unplaced, writePositions } from './store.js';
import type { RunStatements } from './turns.js';

/** A step begins no request after this time, and so is short enough to stop after. */
const STEP_MS = 2000;
const MAX_REQUESTS = 8;
const BUSY_WAIT_MS = 100;

export type Miss = 'UNKNOWN_TOWN' | 'AMBIGUOUS_TOWN' | 'CHANGED';

/** Where a run has got to. The shops are its only state, so any node can take the next step. */
export interface Run {
  /** The last shop that it has been through, or "0". */
  after: string;
  /** The action that its positions are part of, once it has written some. */
  actionId: string | undefined;
  /** Whether it also asks the geocoder for the shops that have only the middle of their town. */
  refine: boolean;
  author: string | undefined;
}

export interface Step extends Pick<Run, 'after' | 'actionId'> {
  atAddress: number;
  atTown: number;
  /** The shops that still have no position. */
  missed: { id: string; name: string | null; reason: Miss }[];
  /** How many shops it has been through, and how many are left. */
  tried: number;
  remaining: number;
  /** For how many of them the geocoder failed, and why it last did. */
  failed: number;
  problem: string | undefined;
}

interface Outcome {
  shop: Unplaced;
  result: Position | Miss;
  hasFailed: boolean;
}

/** Gives positions to the shops that have none, in order of id and a step at a time. */
export class PositionFinder {
  constructor(
    private readonly geocoder: Geocoder | undefined,
    private readonly read: RunStatements,
    private readonly write: RunStatements,
    /** The most shops in a step. */
    private readonly size: number,
  ) {}

  async step(given: Run): Promise<Step> {
    const run = { ...given, refine: given.refine && this.geocoder !== undefined };
    const { next, count } = await this.read((db) => nextUnplaced(db, run.after, run.refine, this.size));
    const sample = next[0] ? await this.read((db) => sampleOfTowns(db, (next[0] as Unplaced).id)) : [];
    const outcomes = await this.locateSome(next, new ShopTowns(sample));

    const found = outcomes.flatMap(({ shop, result }): [Unplaced, Position][] =>
      typeof result === 'string' || (shop.isAtTown && result.accuracy === 'TOWN') ? [] : [[shop, result]],
    );
    const written =
      found.length > 0
        ? await this.write((db) => db.transaction((tx) => writePositions(tx, found, run)))
        : undefined;
    const isWritten = ({ id }: Unplaced): boolean => written?.ids.has(id) ?? false;
    const counted = (wanted: Position['accuracy']): number =>
      found.filter(([shop, { accuracy }]) => accuracy === wanted && isWritten(shop)).length;
    const failed = outcomes.filter(({ hasFailed }) => hasFailed).length;
    return {
      after: outcomes.at(-1)?.shop.id ?? run.after,
      actionId: written?.ids.size ? written.actionId : run.actionId,
      atAddress: counted('ADDRESS'),
      atTown: counted('TOWN'),
      missed: outcomes
        .filter(({ shop }) => !shop.isAtTown && !isWritten(shop))
        .map(({ shop: { id, name }, result }) => ({
          id,
          name,
          reason: typeof result === 'string' ? result : 'CHANGED',
        })),
      tried: outcomes.length,
      remaining: count - outcomes.length,
      failed,
      problem: failed > 0 ? this.geocoder?.problem : undefined,
    };
  }

  /** As many of the first shops as there is time for. Answers for later ones stay in the geocoder's cache. */
  private async locateSome(shops: Unplaced[], towns: ShopTowns): Promise<Outcome[]> {
    const latest = performance.now() + STEP_MS;
    const outcomes: (Outcome | undefined)[] = shops.map(() => undefined);
    let taken = 0;
    const work = async (): Promise<void> => {
      while (taken < shops.length && performance.now() < latest) {
        const at = taken++;
        const shop = shops[at] as Unplaced;
        await scheduler.pauseIfDue(performance.now());
        outcomes[at] = await this.locate(shop, towns.of(shop, shop.neighbours ?? undefined), latest);
        if (!outcomes[at]) return;
      }
    };
    const workers = Math.min(Math.ceil((this.geocoder?.options.perSecond ?? 1) / 2), MAX_REQUESTS);
    await Promise.all(Array.from({ length: workers }, work));
    const firstOpen = outcomes.indexOf(undefined);
    if (firstOpen === 0) await sleep(Math.max(latest - performance.now(), BUSY_WAIT_MS));
    return (firstOpen < 0 ? outcomes : outcomes.slice(0, firstOpen)) as Outcome[];
  }

  /** Undefined if the geocoder had no turn for it. */
  private async locate(shop: Unplaced, town: ShopTown, latest: number): Promise<Outcome | undefined> {
    const { address, city, region, postalCode, country } = shop;
    const hasStreet = Boolean(address?.trim());
    const isWorthAsking = hasStreet || (!town.middle && Boolean(city?.trim() || postalCode?.trim()));
    const text = [address, city, [region, postalCode].join(' '), country]
      .map((part) => part?.replace(/\s+/g, ' ').trim())
      .filter(Boolean)
      .join(', ');
    const ask = (until: number): ReturnType<Geocoder['forShop']> | undefined =>
      isWorthAsking ? this.geocoder?.forShop(text, until) : undefined;
    let answers = await ask(latest);
    if (answers === 'failed') answers = await ask(performance.now() + STEP_MS);
    if (answers === 'busy') return undefined;

    const trusted = (Array.isArray(answers) ? answers : []).filter(
      (answer) => answer.kind !== 'REGION' && answer.kind !== 'COUNTRY' && town.isPlausible(answer),
    );
    const door = hasStreet ? trusted.find(({ kind }) => kind === 'ADDRESS') : undefined;
    const point = door ?? town.middle ?? trusted[0];
    const miss = town.isAmbiguous ? 'AMBIGUOUS_TOWN' : 'UNKNOWN_TOWN';
    return {
      shop,
      result: point
        ? { latitude: point.latitude, longitude: point.longitude, accuracy: door ? 'ADDRESS' : 'TOWN' }
        : miss,
      hasFailed: answers === 'failed',
    };
  }
}
