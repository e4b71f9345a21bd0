import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { useQuery } from '../../shared/use-query.js';
import { useCategoryNames } from '../categories/category-names.js';
import { RecentImportsDocument } from '../history/history.generated.js';
import type { Params } from '../route.js';
import { Chip, Combobox, type ComboboxProps } from '../ui/combobox.js';
import { searchOf, setFilter } from './search.js';
import { PlaceCountsDocument } from './shops.generated.js';

const PLACES = { city: 'City', region: 'Region', country: 'Country' };

export function FilterBar({ params }: { params: Params }): JSX.Element {
  const { all } = useCategoryNames();
  return (
    <div class="filters">
      <FilterBox placeholder="Category" options={all} name="category" />
      <PlacePicker name="city" params={params} />
      <PlacePicker name="region" params={params} />
      <PlacePicker name="country" params={params} />
      <SourcePicker />
    </div>
  );
}

type FilterBoxProps = { name: string } & Omit<ComboboxProps, 'label' | 'text' | 'onText' | 'onPick'>;

function FilterBox({ name, ...rest }: FilterBoxProps): JSX.Element {
  const [text, setText] = useState('');
  function pick(value: string): void {
    setText('');
    setFilter({ [name]: value });
  }
  return <Combobox {...rest} label={`Filter by ${name}`} text={text} onText={setText} onPick={pick} />;
}

function PlacePicker({ name, params }: { name: keyof typeof PLACES; params: Params }): JSX.Element {
  const [open, setOpen] = useState(false);
  const { filter } = searchOf({ ...params, [name]: undefined });
  const variables = { filter, city: false, region: false, country: false, [name]: true };
  const { data, error } = useQuery(PlaceCountsDocument, open ? variables : undefined);
  const options = useMemo(
    () => data?.searchShops.facets[name]?.map(({ value, count }) => ({ id: value, name: value, count })),
    [data],
  );
  return (
    <FilterBox
      placeholder={PLACES[name]}
      options={error ? [] : options}
      anyText
      onOpenChange={setOpen}
      name={name}
    />
  );
}

function SourcePicker(): JSX.Element {
  const [open, setOpen] = useState(false);
  const { data, loading } = useQuery(RecentImportsDocument, open ? {} : undefined);
  const sources = [...new Set(data?.imports?.map(({ source }) => source))];
  return (
    <FilterBox
      placeholder="Source"
      options={loading ? undefined : sources.map((source) => ({ id: source, name: source }))}
      anyText
      onOpenChange={setOpen}
      name="source"
    />
  );
}

export function ActiveFilters({ params }: { params: Params }): JSX.Element | null {
  const { nameOf } = useCategoryNames();
  const { category, spot, within } = params;
  const named = Object.entries({ ...PLACES, source: 'Source' });
  const chips = Object.entries({
    category: category && `Category: ${nameOf(category)}`,
    ...Object.fromEntries(named.map(([name, title]) => [name, params[name] && `${title}: ${params[name]}`])),
    spot: spot && 'At one spot',
    within: within && 'In the map’s view',
  }).filter((chip): chip is [string, string] => Boolean(chip[1]));
  if (chips.length === 0) return null;
  return (
    <div class="row">
      {chips.map(([name, text]) => (
        <Chip key={name} text={text} onRemove={() => setFilter({ [name]: undefined })} />
      ))}
    </div>
  );
}
