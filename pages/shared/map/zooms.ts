export const MIN_ZOOM = 0;
/** Any further out, a map shows countries and not their towns. */
export const FIRST_TOWN_ZOOM = 5;
export const MAX_ZOOM = 19;
