import type { ComponentType } from 'preact';
import type { Params } from './route.js';
import { StatusTab } from './status/status-tab.js';

export interface Tab {
  /** Its name in the hash. */
  name: string;
  title: string;
  Content: ComponentType<{ params: Params }>;
  adminsOnly?: boolean;
  /** Whether it goes on working behind the other tabs. */
  staysOpen?: boolean;
}

export const TABS: Tab[] = [{ name: 'status', title: 'Status', Content: StatusTab, adminsOnly: true }];
