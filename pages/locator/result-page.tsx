import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { words } from '../shared/language.js';
import { joined, nameOf } from '../shared/text.js';
import { Failure, useRead } from './failure.js';
import {
  ResultsDocument,
  type ResultsQuery,
  type ResultsQueryVariables,
  type ShopSummaryFragment,
} from './locator.generated.js';
import { distanceTo, Traits } from './traits.js';

interface Props {
  page: ResultsQuery['searchShops'];
  variables: ResultsQueryVariables;
  showsDistance: boolean;
  /** For a page that was asked for with a button, which has now gone. */
  takesFocus?: boolean;
  onShop(shop: ShopSummaryFragment): void;
}

/** A page of the list, and after it the next one once that is asked for. */
export function ResultPage({ page, takesFocus, ...shared }: Props): VNode {
  const { variables, showsDistance, onShop } = shared;
  const { hasNextPage, endCursor } = page.pageInfo;
  const [wantsMore, setWantsMore] = useState(false);
  const next = useRead(
    ResultsDocument,
    wantsMore && hasNextPage ? { ...variables, after: endCursor } : undefined,
  );
  const first = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => void (takesFocus && first.current?.focus()), []);

  return (
    <>
      {page.edges.map(({ node, distanceMeters }, index) => (
        <li key={node.id}>
          <button type="button" class="result" ref={index === 0 ? first : null} onClick={() => onShop(node)}>
            <strong>
              <bdi>{nameOf(node)}</bdi>
            </strong>
            {showsDistance && distanceMeters !== null && (
              <span class="distance">{distanceTo(node, distanceMeters)}</span>
            )}
            <span class="address">
              <bdi>{joined([node.address, node.city, node.region])}</bdi>
            </span>
            <Traits shop={node} />
          </button>
        </li>
      ))}
      {next.data && <ResultPage {...shared} page={next.data.searchShops} takesFocus />}
      {hasNextPage && !next.data && (
        <li class="more">
          {next.error && !next.loading ? (
            <Failure error={next.error} />
          ) : (
            <button type="button" aria-busy={next.loading} onClick={() => setWantsMore(true)}>
              {words.showMore}
            </button>
          )}
        </li>
      )}
    </>
  );
}
