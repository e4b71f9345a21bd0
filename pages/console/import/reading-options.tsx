import type { JSX } from 'preact';
import { named, Select } from './select.js';
import type { TransferError } from './transfer.js';
import type { Reading } from './use-mapping.js';

const ENCODINGS = {
  '': 'Unicode (UTF-8)',
  'windows-1252': 'Western European (Windows-1252)',
  'windows-1250': 'Central European (Windows-1250)',
  'windows-1251': 'Cyrillic (Windows-1251)',
  'windows-1253': 'Greek (Windows-1253)',
  'windows-1254': 'Turkish (Windows-1254)',
  'windows-1255': 'Hebrew (Windows-1255)',
  'windows-1256': 'Arabic (Windows-1256)',
  'windows-1257': 'Baltic (Windows-1257)',
  'windows-874': 'Thai (Windows-874)',
  gb18030: 'Simplified Chinese (GBK)',
  big5: 'Traditional Chinese (Big5)',
  shift_jis: 'Japanese (Shift JIS)',
  'euc-kr': 'Korean (EUC-KR)',
  'utf-16le': 'Unicode (UTF-16)',
};
const ORDERS = { '': 'As the file shows', 'lat,lon': 'Latitude first', 'lon,lat': 'Longitude first' };

interface ReadingProps {
  reading: Reading;
  /** What the source's last import was told, which holds unless something else is chosen. */
  remembered: Reading;
  /** The sheets or lists that the file was found to have. */
  offer: TransferError | undefined;
  onChange(changes: Reading): void;
}

export function ReadingOptions({ reading, remembered, offer, onChange }: ReadingProps): JSX.Element {
  const part = offer?.option === 'sheet' ? 'sheet' : 'list';
  const asBefore = (name: keyof Reading): object =>
    remembered[name] ? { '': `As last time (${remembered[name]})` } : {};
  return (
    <div class="import-options">
      {offer?.choices && (
        <Select
          label={part === 'sheet' ? 'Sheet' : 'List'}
          options={[['', 'Choose…'], ...named(offer.choices)]}
          value={reading[part]}
          onChange={(value) => onChange({ [part]: value })}
        />
      )}
      <Select
        label="Text encoding"
        options={Object.entries({ ...ENCODINGS, ...asBefore('encoding') })}
        value={reading.encoding}
        onChange={(encoding) => onChange({ encoding })}
      />
      <Select
        label="Order of coordinates"
        options={Object.entries({ ...ORDERS, ...asBefore('coordinates') })}
        value={reading.coordinates}
        onChange={(coordinates) => onChange({ coordinates })}
      />
    </div>
  );
}
