import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { counted, formatNumber } from '../../shared/text.js';
import { hashOf } from '../route.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { matching } from '../ui/matching.js';
import { Pager } from '../ui/pager.js';
import { RowButton } from '../ui/row-button.js';
import { useLiveQuery } from '../ui/use-live-query.js';
import { CategoriesDocument } from './categories.generated.js';
import { DeleteCategory, EditCategory } from './category-dialogs.js';

const PAGE_SIZE = 50;

export function CategoriesTab(): JSX.Element {
  const { data, error, loading, reload } = useLiveQuery(CategoriesDocument, {});
  const [text, setText] = useState('');
  const [after, setAfter] = useState<string>();
  const [dialog, setDialog] = useState<JSX.Element>();
  const close = (): void => setDialog(undefined);
  const found = useMemo(() => matching(data?.categories ?? [], text), [data, text]);
  const start = Number(after) < found.length ? Number(after) : 0;
  const end = start + PAGE_SIZE;

  return (
    <div class="page">
      <div class="row spread">
        <h1>Categories</h1>
        <div class="row">
          <input
            type="search"
            aria-label="Search categories"
            placeholder="Search categories"
            value={text}
            onInput={(event) => {
              setText(event.currentTarget.value);
              setAfter(undefined);
            }}
          />
          <button
            type="button"
            class="primary"
            onClick={() => setDialog(<EditCategory category={undefined} onClose={close} />)}
          >
            New category
          </button>
        </div>
      </div>
      <ErrorNotice error={error} onRetry={reload} />
      {!data && loading && <p class="empty">Loading…</p>}
      {data && found.length === 0 && (
        <p class="card empty">{text ? 'No category matches.' : 'No categories yet.'}</p>
      )}
      {found.length > 0 && (
        <>
          <div class="card">
            <table class="table" aria-label="Categories">
              <thead>
                <tr>
                  <th>Name</th>
                  <th class="wide-only">Icon</th>
                  <th class="number wide-only">Order</th>
                  <th class="number">Shops</th>
                  <td />
                </tr>
              </thead>
              <tbody>
                {found.slice(start, end).map((category) => (
                  <tr key={category.id}>
                    <th scope="row" class="wrapped">
                      {category.name}
                    </th>
                    <td class="muted wrapped wide-only">{category.icon}</td>
                    <td class="number wide-only">{category.sort}</td>
                    <td class="number">
                      <a href={hashOf('shops', { category: category.id, show: 'visible' })}>
                        {formatNumber(category.shopCount)}
                      </a>
                    </td>
                    <td class="actions">
                      <a
                        class="button small wide-only"
                        aria-label={`History of ${category.name}`}
                        href={hashOf('history', { category: category.id })}
                      >
                        History
                      </a>
                      <RowButton
                        text="Edit"
                        subject={category.name}
                        onClick={() => setDialog(<EditCategory category={category} onClose={close} />)}
                      />
                      <RowButton
                        text="Delete"
                        subject={category.name}
                        danger
                        onClick={() => setDialog(<DeleteCategory category={category} onClose={close} />)}
                      />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
          <div class="row spread">
            <span class="muted">{counted(found.length, 'category', 'categories')}</span>
            <Pager
              key={text}
              after={start ? after : undefined}
              next={end < found.length ? String(end) : null}
              onTurn={setAfter}
            />
          </div>
        </>
      )}
      {dialog}
    </div>
  );
}
