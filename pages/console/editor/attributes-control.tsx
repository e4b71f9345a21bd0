import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { FieldGroup } from '../ui/field-group.js';
import { type Attributes, type Row, readRows, rowsOf } from './attribute-rows.js';
import type { Control, InputProps } from './control.js';

function AttributesInput({ label, hint, typed: rows, onChange, problems }: InputProps<Row[]>): JSX.Element {
  const list = useRef<HTMLDivElement>(null);
  const addButton = useRef<HTMLButtonElement>(null);

  function add(): void {
    onChange([...rows, { name: '', text: '', isJson: false }]);
    requestAnimationFrame(() => list.current?.lastElementChild?.querySelector('input')?.focus());
  }

  return (
    <FieldGroup label={label} hint={hint} problem={problems.attributes ?? problems.mergeAttributes}>
      <div class="attributes" ref={list}>
        {rows.map((row, index) => {
          const set = (change: Partial<Row>): void => onChange(rows.with(index, { ...row, ...change }));
          const title = row.name || `attribute ${index + 1}`;
          const problem = problems[`attributes.${index}`];
          return (
            <div key={index}>
              <input
                aria-label={`Name of attribute ${index + 1}`}
                placeholder="Name"
                value={row.name}
                onInput={(event) => set({ name: event.currentTarget.value })}
              />
              <textarea
                aria-label={`Value of ${title}`}
                aria-invalid={Boolean(problem)}
                placeholder="Value"
                rows={1}
                value={row.text}
                onInput={(event) => set({ text: event.currentTarget.value })}
              />
              <label class="choice hint">
                <input
                  type="checkbox"
                  aria-label={`Read ${title} as JSON`}
                  checked={row.isJson}
                  onChange={() => set({ isJson: !row.isJson })}
                />
                JSON
              </label>
              <button
                type="button"
                class="small"
                aria-label={`Remove ${title}`}
                onClick={() => {
                  addButton.current?.focus();
                  onChange(rows.toSpliced(index, 1));
                }}
              >
                ×
              </button>
              {problem && <p class="problem">{problem}</p>}
            </div>
          );
        })}
      </div>
      <div>
        <button ref={addButton} type="button" class="small" onClick={add}>
          Add an attribute
        </button>
      </div>
    </FieldGroup>
  );
}

export const attributes: Control<Attributes, Row[]> = {
  toTyped: rowsOf,
  read: (rows, _name, before) => readRows(rows, before),
  Input: AttributesInput,
};
