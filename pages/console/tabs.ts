import type { ComponentType } from 'preact';
import type { Params } from './route.js';

export interface Tab {
  /** Its name in the hash. */
  name: string;
  title: string;
  Content: ComponentType<{ params: Params }>;
  adminsOnly?: boolean;
  /** Whether it goes on working behind the other tabs. */
  staysOpen?: boolean;
}

export const TABS: Tab[] = [];
