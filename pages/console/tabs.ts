import type { ComponentType } from 'preact';
import { CategoriesTab } from './categories/categories-tab.js';
import { HistoryTab } from './history/history-tab.js';
import { ImportTab } from './import/import-tab.js';
import { KeysTab } from './keys/keys-tab.js';
import type { Params } from './route.js';
import type { Viewer } from './session/use-session.js';
import { ShopsTab } from './shops/shops-tab.js';
import { StatusTab } from './status/status-tab.js';

export interface Tab {
  /** Its name in the hash. */
  name: string;
  title: string;
  Content: ComponentType<{ params: Params; viewer: Viewer }>;
  adminsOnly?: boolean;
  /** Whether it goes on working behind the other tabs. */
  staysOpen?: boolean;
}

export const TABS: Tab[] = [
  { name: 'shops', title: 'Shops', Content: ShopsTab },
  { name: 'categories', title: 'Categories', Content: CategoriesTab },
  { name: 'history', title: 'History', Content: HistoryTab },
  { name: 'import', title: 'Import', Content: ImportTab, staysOpen: true },
  { name: 'keys', title: 'Keys', Content: KeysTab, adminsOnly: true },
  { name: 'status', title: 'Status', Content: StatusTab, adminsOnly: true },
];
