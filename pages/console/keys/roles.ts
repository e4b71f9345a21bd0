import type { Role } from './keys.generated.js';

export const ROLES: Record<Role, { title: string; hint: string }> = {
  READER: { title: 'Reader', hint: 'Reads the public API. It is for apps, and cannot sign in here.' },
  EDITOR: { title: 'Editor', hint: 'Changes shops and categories, imports, exports and undoes.' },
  ADMIN: { title: 'Admin', hint: 'Also manages keys, bans and the cache.' },
};
