import type { JSX } from 'preact';
import { Time } from '../ui/time.js';
import { useLiveQuery } from '../ui/use-live-query.js';
import { type RevisionFragment, RevisionsDocument } from './history.generated.js';

export function useLastRevision(shopId: string): RevisionFragment | undefined {
  return useLiveQuery(RevisionsDocument, { shopId, first: 1 }).data?.revisions?.edges[0]?.node;
}

/** The end of a sentence, such as " by Front desk, 2 minutes ago". */
export function Author({ revision }: { revision: RevisionFragment }): JSX.Element {
  return (
    <>
      {' by '}
      {revision.author}, <Time at={revision.at} />
    </>
  );
}
