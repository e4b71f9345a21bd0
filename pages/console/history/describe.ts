import { counted } from '../../shared/text.js';
import { labelOf } from '../editor/value.js';
import type { ActionFragment, RevisionKind } from './history.generated.js';
import { KINDS } from './revision.js';

const FIELDS_NAMED = 3;
const list = new Intl.ListFormat('en-GB');

/** The one kind of change that it made, to its categories if it has any, and otherwise to its shops. */
export function kindOf({ kinds, categories }: ActionFragment): RevisionKind {
  const [kind = 'UPDATED', other] = new Set(
    categories.length > 0 ? categories.map((each) => each.kind) : kinds,
  );
  return other ? 'UPDATED' : kind;
}

/** What it changed, such as "Phone and website of 12 shops". */
export function subjectOf(action: ActionFragment): string {
  const { file, shopCount, kinds, fields, categoryCount, categories } = action;
  const shops = counted(shopCount, 'shop');
  if (file !== null) return `${file}, with ${shops}`;
  if (categoryCount > 0) {
    const which =
      categoryCount > 1
        ? counted(categoryCount, 'category', 'categories')
        : `The category ${categories[0]?.name}`;
    if (shopCount === 0) return which;
    const isOnlyThat = String([kinds, fields]) === 'UPDATED,categoryIds' && kindOf(action) !== 'UPDATED';
    return isOnlyThat
      ? `${which}, which ${shops} ${kindOf(action) === 'DELETED' ? 'had' : 'got'}`
      : `${which}, with changes to ${shops}`;
  }
  if (String(kinds) !== 'UPDATED' || fields.length === 0) return shops;
  const labels = fields.map((field) => (field === 'hidden' ? 'Visibility' : labelOf({ field })));
  return `${labels.length > FIELDS_NAMED ? counted(labels.length, 'field') : list.format(labels)} of ${shops}`;
}

export function verbOf(action: ActionFragment): string {
  return action.file === null ? KINDS[kindOf(action)].title : 'Imported';
}

export function describe(action: ActionFragment): string {
  return `${verbOf(action)}: ${subjectOf(action)}`;
}
