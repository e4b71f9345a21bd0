import { BreakwaterError } from '../base/errors.js';
import { driverError, sqlState } from '../db/errors.js';

const FOREIGN_KEY_VIOLATION = '23503';
/** The start of what the trigger `require_categories` says. */
const NO_CATEGORY = 'category_ids names';

/** For a write that would leave a reference to nothing: to a category, or from a table of the user's own. */
export function brokenReference(error: unknown): BreakwaterError | undefined {
  if (sqlState(error) !== FOREIGN_KEY_VIOLATION) return undefined;
  const { message } = driverError(error);
  if (!message.startsWith(NO_CATEGORY))
    return new BreakwaterError('CONFLICT', `A foreign key in the database forbids this: ${message}.`);
  return new BreakwaterError('BAD_USER_INPUT', 'categoryIds names a category that does not exist.', {
    fields: { categoryIds: 'It names a category that does not exist.' },
  });
}
