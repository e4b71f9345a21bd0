import { HeaderMap } from '@apollo/server';
import { within } from '../base/time.js';
import { traced } from '../base/tracing.js';
import { type Caller, createContext, type Services, Tally } from '../graphql/context.js';
import { Budget, type Memory } from '../graphql/execution/budget.js';
import type { GraphqlServer } from '../graphql/graphql-server.js';
import { INTERNAL, type InternalErrors } from '../graphql/internal-errors.js';
import { Questions } from '../search/watch/questions.js';
import { interestsOf } from './interests.js';
import { failure, NOT_CURRENT, type Outcome, outcomeOf } from './outcome.js';

/** Errors with other codes may pass by themselves. */
const LASTING = ['BAD_USER_INPUT', 'UNAUTHENTICATED', 'FORBIDDEN'];

export type Asker = Pick<Caller, 'viewer' | 'client'> & Partial<Pick<Caller, 'tokenRefusal'>>;

/** Lends a client the memory of one request, for as long as `job` runs. */
export type LendMemory = <T>(client: string, job: (memory: Memory) => Promise<T>) => Promise<T>;

export interface Run {
  readonly outcome: Outcome;
  readonly tally: Tally;
  /** Set if it gave no data, and asking again is the caller's business: its errors, as a byte string of JSON. */
  readonly refusal: string | undefined;
}

/** Runs an operation from a WebSocket as a POST of it would be run, and notes what its answer depends on. */
export class Runner {
  runs = 0;
  /** Set while subscribers are being told that the node has no lease. */
  isCutOff = false;

  constructor(
    private readonly graphql: GraphqlServer,
    private readonly services: Services,
    private readonly lendMemory: LendMemory,
    private readonly internalErrors: InternalErrors,
  ) {}

  /** `request` is the POST's body. The answer is no older than any that a node gave before `notBefore`. It never rejects. */
  async run(request: string, asker: Asker, notBefore: number): Promise<Run> {
    const isInOrder = !this.isCutOff && (await this.reach(notBefore));
    this.runs++;
    try {
      return await this.lendMemory(asker.client, (memory) =>
        traced('breakwater.graphql', {}, () => this.execute(request, asker, memory, isInOrder)),
      );
    } catch (error) {
      this.internalErrors.report(error);
      return { outcome: failure(INTERNAL), tally: new Tally(1), refusal: JSON.stringify([INTERNAL]) };
    }
  }

  private async reach(time: number): Promise<boolean> {
    const { changes, tuning } = this.services.cache;
    const numbered = changes.numberedAfter(time);
    return (
      !numbered ||
      within(tuning.deadline, numbered, () => new Error('late')).then(
        () => true,
        () => false,
      )
    );
  }

  private async execute(request: string, asker: Asker, memory: Memory, isInOrder: boolean): Promise<Run> {
    const { viewer, tokenRefusal, client } = asker;
    const [questions, { stamp, keys }] = [new Questions(), this.services.cache.changes];
    const context = createContext(this.services, {
      viewer,
      tokenRefusal,
      client,
      questions,
      budget: new Budget(`${client} live`, memory),
      cachedOnly: false,
      operations: 1,
      startedAt: performance.now(),
    });
    const headers = new HeaderMap().set('content-type', 'application/json');
    const response = await this.graphql.execute(
      { method: 'POST', headers, search: '', body: JSON.parse(request) },
      context,
    );
    const body = response.body.kind === 'complete' ? response.body.string : '';
    const { tally, reads } = context;
    const { data = true, errors = [] } = tally.succeeded > 0 ? {} : { data: null, ...JSON.parse(body) };
    if (tally.subscribes && (!isInOrder || reads.degraded || this.isCutOff))
      return { outcome: NOT_CURRENT, tally, refusal: undefined };

    const lasts = errors.every(({ extensions }: typeof INTERNAL) => LASTING.includes(extensions.code));
    const { receipt } = reads;
    const interests = lasts && receipt ? interestsOf(receipt, questions, stamp, keys) : undefined;
    const isRefused = !data && !(tally.subscribes && tally.refusal);
    return {
      outcome: outcomeOf(body, interests),
      tally,
      refusal: isRefused ? JSON.stringify(errors) : undefined,
    };
  }
}
