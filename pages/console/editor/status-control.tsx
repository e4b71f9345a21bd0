import { Select } from '../import/select.js';
import type { Control } from './control.js';
import type { ShopStatus } from './editor.generated.js';

export const STATUS_LABELS: Record<ShopStatus, string> = {
  OPERATING: 'Operating',
  COMING_SOON: 'Coming soon',
  TEMPORARILY_CLOSED: 'Temporarily closed',
  PERMANENTLY_CLOSED: 'Permanently closed',
};

export const status: Control<string, string> = {
  toTyped: (value) => value ?? 'OPERATING',
  read: (typed) => typed,
  Input: ({ label, typed, onChange }) => (
    <Select label={label} options={Object.entries(STATUS_LABELS)} value={typed} onChange={onChange} />
  ),
};
