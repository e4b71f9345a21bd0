import type { JSX } from 'preact';
import type { Problems } from '../ui/problems.js';
import { type Draft, typedIn } from './draft.js';
import { FIELD_NAMES, FIELDS, type FieldName, fieldAt } from './fields.js';

const SECTIONS = [...new Set(FIELD_NAMES.map((name) => FIELDS[name].section))];

interface Props {
  draft: Draft;
  problems: Problems;
  onEdit(name: FieldName, typed: unknown): void;
}

export function FieldSections({ draft, problems, onEdit }: Props): JSX.Element {
  function field(name: FieldName): JSX.Element {
    const { label, hint, width, control } = FIELDS[name];
    return (
      <div key={name} class={width} data-edited={name in draft.edits}>
        <control.Input
          label={label}
          hint={hint}
          typed={typedIn(draft, name)}
          problems={Object.fromEntries(Object.entries(problems).filter(([path]) => fieldAt(path) === name))}
          onChange={(typed) => onEdit(name, typed)}
        />
      </div>
    );
  }

  return (
    <div class="sections">
      {SECTIONS.map((section, index) => (
        <section key={section}>
          {index > 0 && <h3>{section}</h3>}
          {FIELD_NAMES.filter((name) => FIELDS[name].section === section).map(field)}
        </section>
      ))}
    </div>
  );
}
