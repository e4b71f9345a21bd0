import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext, useMemo } from 'preact/hooks';
import type { Option } from '../ui/combobox.js';
import { useLiveQuery } from '../ui/use-live-query.js';
import { CategoryNamesDocument } from './categories.generated.js';

interface Names {
  /** Undefined until they have loaded. */
  all: Option[] | undefined;
  nameOf(id: string): string;
}

const NamesContext = createContext<Names>({ all: undefined, nameOf: () => '…' });

interface Props {
  /** What is known of categories that may have been deleted, newest first. */
  former?: { categoryId: string; name: string }[];
  children: ComponentChildren;
}

/** Loads the names once for all its children. Those of an outer one are used meanwhile. */
export function CategoryNames({ former, children }: Props): JSX.Element {
  const outer = useCategoryNames();
  const all = useLiveQuery(CategoryNamesDocument, {}).data?.categories;
  const own = useMemo(() => {
    const byId = new Map(all?.map(({ id, name }) => [id, name]));
    const formerName = (id: string): string | undefined =>
      former?.find((each) => each.categoryId === id)?.name;
    return { all, nameOf: (id: string) => byId.get(id) ?? formerName(id) ?? 'A deleted category' };
  }, [all, former]);
  return <NamesContext.Provider value={all ? own : outer}>{children}</NamesContext.Provider>;
}

export function useCategoryNames(): Names {
  return useContext(NamesContext);
}
