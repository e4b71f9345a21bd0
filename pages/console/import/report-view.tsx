import type { ComponentChildren, JSX } from 'preact';
import type { Change, NoteKind } from '../../../src/transfer/report.js';
import type { ReportSummary } from '../../../src/transfer/summary-types.js';
import { counted, formatNumber } from '../../shared/text.js';
import { hashOf } from '../route.js';
import { labelOf } from './fields.js';

const NOTE_TITLES: Record<NoteKind, string> = {
  rejected: 'Rejected records',
  misfit: 'Values that do not fit their field, and go to the attributes',
  twin: 'Records that look like an earlier one',
  editKept: 'Edits made here that stay',
  editReplaced: 'Edits made here that the file replaces',
  positionKept: 'Shops with a new address and their old position',
  outdated: 'Rows that are not applied, since what was exported is not known',
  keptHidden: 'Shops that come back hidden, as they were',
  keptDeleted: 'Records that were deleted here, and stay deleted',
  restored: 'Deleted shops that come back',
};
const VALUE_LENGTH = 160;

/** `unit` is what the file has, such as lines or rows. */
export function ReportView({ report, unit }: { report: ReportSummary; unit: string }): JSX.Element {
  const { created, updated, deleted, missing, categoriesCreated, samplesRemoved, noteCounts } = report;
  const totals = {
    New: created,
    Changed: updated,
    Unchanged: report.unchanged,
    ...(deleted > 0 ? { Deleted: deleted } : { 'Not in the file': missing }),
    Rejected: report.rejected,
  };
  const [is, are] = report.dryRun ? ['will be', 'will be'] : ['was', 'were'];
  const listed = [
    ['update', 'Changed', updated],
    ['create', 'New', created],
    ['delete', 'Deleted', deleted],
  ] as const;
  const also = (count: number, one: string, many: string, what: string): string | false =>
    count > 0 && `${counted(count, one, many)} ${count === 1 ? is : are} ${what}. `;

  return (
    <>
      <dl class="import-totals">
        {Object.entries(totals).map(([label, count]) => (
          <div key={label} class={count === 0 ? 'muted' : /Deleted|Rejected/.test(label) ? 'bad' : undefined}>
            <dt>{label}</dt>
            <dd>{formatNumber(count)}</dd>
          </div>
        ))}
      </dl>
      {missing - deleted + categoriesCreated + samplesRemoved > 0 && (
        <p class="muted">
          {also(missing - deleted, 'shop that is not in the file', 'shops that are not in the file', 'kept')}
          {also(categoriesCreated, 'category', 'categories', 'added')}
          {also(samplesRemoved, 'sample shop', 'sample shops', 'removed')}
        </p>
      )}
      {report.withoutPosition > 0 && (
        <p class="notice">
          {counted(report.withoutPosition, 'shop has', 'shops have')} no position, and so no pin on the map.{' '}
          {report.dryRun ? (
            'After the import, choose Find positions on the Shops tab.'
          ) : (
            <a href={hashOf('shops', { position: 'none' })}>Find positions on the Shops tab</a>
          )}
        </p>
      )}
      {report.warnings.map((warning) => (
        <p key={warning} class="notice warn">
          {warning}
        </p>
      ))}
      <div>
        {(Object.keys(NOTE_TITLES) as NoteKind[]).map((kind) => {
          const notes = report.notes.filter((note) => note.kind === kind);
          return (
            <Listing
              key={kind}
              title={NOTE_TITLES[kind]}
              total={noteCounts[kind]}
              shown={notes.length}
              open={kind === 'rejected'}
            >
              {notes.map(({ line, reason }, index) => (
                <li key={index}>
                  <span class="muted import-place">{`${unit} ${line}`}</span>
                  <span>{reason}</span>
                </li>
              ))}
            </Listing>
          );
        })}
        {report.changes &&
          listed.map(([action, title, total]) => {
            const changes = report.changes?.filter((change) => change.action === action) ?? [];
            const open = action !== 'create' || updated === 0;
            return (
              <Listing key={action} title={title} total={total} shown={changes.length} open={open}>
                {changes.map((change, index) => (
                  <ChangeItem key={index} change={change} />
                ))}
              </Listing>
            );
          })}
      </div>
    </>
  );
}

interface ListingProps {
  title: string;
  total: number;
  shown: number;
  open: boolean;
  children: ComponentChildren;
}

export function Listing({ title, total, shown, open, children }: ListingProps): JSX.Element | null {
  if (total === 0) return null;
  return (
    <details class="import-listing" open={open}>
      <summary>
        {title}{' '}
        <span class="muted">
          {shown < total ? `the first ${formatNumber(shown)} of ${formatNumber(total)}` : formatNumber(total)}
        </span>
      </summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ul aria-label={title} tabIndex={0}>
        {children}
      </ul>
    </details>
  );
}

function ChangeItem({ change: { action, name, externalId, fields } }: { change: Change }): JSX.Element {
  const values = fields.filter(({ field }) => field !== 'name').map(({ after }) => textOf(after));
  return (
    <li>
      <strong>{name ?? externalId ?? 'No name'}</strong>
      {action === 'update' ? (
        <div>
          {fields.map(({ field, before, after }) => (
            <div key={field}>
              <span class="muted">{labelOf(field)}</span> {textOf(before) && <del>{textOf(before)}</del>} →{' '}
              {textOf(after) ? <ins>{textOf(after)}</ins> : <i>empty</i>}
            </div>
          ))}
        </div>
      ) : (
        <span class="muted clipped">{values.filter(Boolean).join('  ·  ')}</span>
      )}
    </li>
  );
}

function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join(', ');
  const text = typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value ?? '');
  return text.length > VALUE_LENGTH ? `${text.slice(0, VALUE_LENGTH)}…` : text;
}
