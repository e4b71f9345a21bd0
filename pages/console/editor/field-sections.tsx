import type { JSX } from 'preact';
import type { Problems } from '../ui/problems.js';
import { Absence } from './absences.js';
import type { ShopInForm } from './control.js';
import { type Draft, typedIn } from './draft.js';
import { FIELD_NAMES, FIELDS, type FieldName, fieldAt } from './fields.js';

const SECTIONS = [...new Set(FIELD_NAMES.map((name) => FIELDS[name].section))];

interface Props {
  draft: Draft;
  problems: Problems;
  onEdit(name: FieldName, typed: unknown): void;
}

export function FieldSections({ draft, problems, onEdit }: Props): JSX.Element {
  const shop: ShopInForm = {
    id: draft.base.id,
    accuracy: draft.base.accuracy,
    typed: (name) => typedIn(draft, name as FieldName),
    isEdited: (name) => name in draft.edits,
  };

  function field(name: FieldName): JSX.Element {
    const { label, hint, width, control } = FIELDS[name];
    return (
      <div key={name} class={width} data-edited={name in draft.edits}>
        <control.Input
          shop={shop}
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
          <Absence section={section} shop={shop} />
        </section>
      ))}
    </div>
  );
}
