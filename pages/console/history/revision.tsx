import type { ComponentChildren, JSX } from 'preact';
import { counted, nameOf } from '../../shared/text.js';
import { type Change, changesOf } from '../editor/changes.js';
import { labelOf, Value } from '../editor/value.js';
import { hashOf } from '../route.js';
import { RowButton } from '../ui/row-button.js';
import type { RevisionFragment, RevisionKind } from './history.generated.js';

export const KINDS: Record<RevisionKind, { title: string; tone: string }> = {
  CREATED: { title: 'Added', tone: 'good' },
  UPDATED: { title: 'Changed', tone: '' },
  DELETED: { title: 'Deleted', tone: 'bad' },
};

export function changesIn({ changes }: RevisionFragment): Change[] {
  const side = (name: 'before' | 'after'): Record<string, unknown> =>
    Object.fromEntries(changes.map((change) => [change.field, change[name]]));
  return changesOf(side('before'), side('after'));
}

export function UndoneBadge({ isWhole }: { isWhole: boolean }): JSX.Element {
  return <span class={isWhole ? 'badge' : 'badge warn'}>{isWhole ? 'Undone' : 'Partly undone'}</span>;
}

interface Props {
  revision: RevisionFragment;
  /** What follows the shop's name. */
  children?: ComponentChildren;
  onUndo(revision: RevisionFragment): void;
}

export function Revision({ revision, children, onUndo }: Props): JSX.Element {
  const { kind, shopId } = revision;
  const name = nameOf({ name: revision.shopName });
  const changes = changesIn(revision);
  return (
    <li>
      <span class={`badge ${KINDS[kind].tone}`}>{KINDS[kind].title}</span>
      <div class="wrapped">
        <a href={hashOf(kind === 'DELETED' ? 'history' : 'shops', { shop: shopId })}>
          <bdi>{name}</bdi>
        </a>{' '}
        {children}
      </div>
      {revision.undone ? (
        <UndoneBadge isWhole />
      ) : (
        <RowButton text="Undo" subject={`this change to ${name}`} onClick={() => onUndo(revision)} />
      )}
      {kind === 'UPDATED' ? (
        <ChangeList changes={changes} from="before" to="after" />
      ) : (
        <details>
          <summary>{counted(changes.length, 'field')}</summary>
          <ChangeList changes={changes} to={kind === 'CREATED' ? 'after' : 'before'} />
        </details>
      )}
    </li>
  );
}

interface ListProps {
  changes: Change[];
  from?: 'before' | 'after';
  to: 'before' | 'after';
}

export function ChangeList({ changes, from, to }: ListProps): JSX.Element {
  return (
    <dl class="changes">
      {changes.map((change) => (
        <div key={change.path}>
          <dt>{labelOf(change)}</dt>
          <dd>
            {from && (
              <>
                <del>
                  <Value of={change} value={change[from]} />
                </del>
                {' → '}
              </>
            )}
            <ins>
              <Value of={change} value={change[to]} />
            </ins>
          </dd>
        </div>
      ))}
    </dl>
  );
}
