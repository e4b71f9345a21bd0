import { BreakwaterError, type ErrorCode, type ErrorDetails } from '../base/errors.js';

/** Something about a file that its importer should know. Only `advice` is worded for the command line. */
export interface Remark {
  readonly fact: string;
  /** The option that settles it, the values that would, and how to give one in a shell. */
  readonly option?:
    | 'source'
    | 'map'
    | 'encoding'
    | 'sheet'
    | 'list'
    | 'coordinates'
    | 'prune'
    | 'force'
    | 'keepIds'
    | 'newSource'
    | 'deletions';
  readonly choices?: readonly string[];
  readonly advice?: string;
}

export function withAdvice({ fact, advice }: Remark): string {
  return advice ? `${fact} ${advice}` : fact;
}

/** A refusal that another value of an option would avoid. */
export class OptionError extends BreakwaterError {
  constructor(
    readonly remark: Remark,
    code: ErrorCode = 'BAD_USER_INPUT',
    details: ErrorDetails = {},
  ) {
    super(code, withAdvice(remark), details);
  }
}
