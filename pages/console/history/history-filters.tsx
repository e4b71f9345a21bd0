import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { joined, nameOf } from '../../shared/text.js';
import { useQuery } from '../../shared/use-query.js';
import { useSettled } from '../../shared/use-settled.js';
import { useCategoryNames } from '../categories/category-names.js';
import { FIELD_NAMES, FIELDS } from '../editor/fields.js';
import { labelOf } from '../editor/value.js';
import { type Params, setParams } from '../route.js';
import { Chip, Combobox } from '../ui/combobox.js';
import { AuthorsDocument, ShopsNamedDocument } from './history.generated.js';

const FIELD_OPTIONS = FIELD_NAMES.map((id) => ({ id, name: FIELDS[id].label }));

const filterBy = (name: string, value?: string): void =>
  setParams({ [name]: value, after: undefined, action: undefined, import: undefined });

export function HistoryFilters({ params, shopName }: { params: Params; shopName: string }): JSX.Element {
  const [texts, setTexts] = useState<Params>({});
  const [wantsAuthors, setWantsAuthors] = useState(false);
  const query = useSettled(texts.shop?.trim().slice(0, 200) ?? '');
  const shops = useQuery(ShopsNamedDocument, query ? { query } : undefined);
  const authors = useQuery(AuthorsDocument, wantsAuthors ? {} : undefined);
  const categories = useCategoryNames();

  const box = (name: string, title: string) => ({
    label: `Filter by ${name}`,
    placeholder: title,
    text: texts[name] ?? '',
    onText: (text: string) => setTexts({ ...texts, [name]: text }),
    onPick(value: string) {
      setTexts({ ...texts, [name]: '' });
      filterBy(name, value);
    },
  });
  const chips = Object.entries({
    shop: `Shop: ${shopName}`,
    person: `Person: ${params.person}`,
    field: `Field: ${labelOf({ field: params.field ?? '' })}`,
    category: `Category: ${categories.nameOf(params.category ?? '')}`,
  }).filter(([name]) => params[name]);
  const found = shops.data?.searchShops.edges.map(({ node }) => ({
    id: node.id,
    name: joined([nameOf(node), node.city]),
  }));

  return (
    <>
      <div class="history-filters">
        <Combobox {...box('shop', 'Shop')} options={shops.loading ? undefined : (found ?? [])} areMatches />
        <Combobox
          {...box('person', 'Person')}
          options={
            authors.loading ? undefined : (authors.data?.authors ?? []).map((id) => ({ id, name: id }))
          }
          anyText
          onOpenChange={setWantsAuthors}
        />
        <Combobox {...box('field', 'Field')} options={FIELD_OPTIONS} />
      </div>
      {chips.length > 0 && (
        <div class="row">
          {chips.map(([name, text]) => (
            <Chip key={name} text={text} onRemove={() => filterBy(name)} />
          ))}
        </div>
      )}
    </>
  );
}
