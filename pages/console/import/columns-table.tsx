import type { JSX } from 'preact';
import type { MappingSummary } from '../../../src/transfer/summary-types.js';
import { counted } from '../../shared/text.js';
import type { Pair } from './corrections.js';
import { type Field, labelOf } from './fields.js';

interface Props {
  mapping: MappingSummary;
  onCorrect(correction: Pair): void;
}

export function ColumnsTable({
  mapping: { columns, columnsNotListed, fields },
  onCorrect,
}: Props): JSX.Element {
  const has = (wanted: Field): boolean => columns.some(({ field }) => field === wanted);
  return (
    <>
      <table class="table import-columns">
        <thead>
          <tr>
            <th>Column</th>
            <th>First values</th>
            <th>Goes to</th>
          </tr>
        </thead>
        <tbody>
          {columns.map(({ name, field, samples }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td class="muted">
                <div class="clipped" title={samples.join('\n')}>
                  {samples.length > 0 ? samples.join('  ·  ') : <i>empty</i>}
                </div>
              </td>
              <td>
                <select
                  aria-label={`Field for ${name}`}
                  class={field ? undefined : 'muted'}
                  value={field ?? ''}
                  onChange={({ currentTarget }) =>
                    onCorrect({ name, field: (currentTarget.value as Field) || null })
                  }
                >
                  <option value="">Attributes</option>
                  {fields.map((value) => (
                    <option key={value} value={value}>
                      {labelOf(value)}
                    </option>
                  ))}
                </select>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="hint">
        A column that gives no field is kept in the shop's attributes.
        {columnsNotListed > 0 && ` That goes for ${counted(columnsNotListed, 'more column')} too.`}
      </p>
      {!has('name') && <p class="notice warn">No column gives the name, so new shops would have none.</p>}
      {has('latitude') !== has('longitude') && (
        <p class="notice warn">A location needs a column for its latitude and one for its longitude.</p>
      )}
    </>
  );
}
