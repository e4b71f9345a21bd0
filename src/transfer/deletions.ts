import { hash } from 'node:crypto';
import type { ImportPlan } from './plan.js';
import { OptionError } from './remarks.js';
import type { Report } from './report.js';

interface Findings {
  lastLine: number;
  /** Rejected records whose shop is unknown, and may therefore look missing. */
  unidentified: number;
  /** How many shops the file's sources have. */
  stored: number;
  missing: string[];
  samples: bigint[];
}

/** Decides how many shops the import deletes, or throws if that is not what was meant. */
export function settleDeletions(
  { file, options }: ImportPlan,
  { lastLine, unidentified, stored, missing, samples }: Findings,
  report: Report,
): void {
  report.deleted = options.prune ? report.missing : 0;
  const sign = file.signOfPart?.(lastLine);
  if (sign) {
    const fact = `The file is only a part of an answer: it says ${sign}.`;
    if (report.deleted > 0)
      throw new OptionError(
        {
          fact: `${fact} So the ${report.deleted} shops that it lacks cannot be deleted.`,
          option: 'prune',
          advice: 'Fetch the whole answer, or leave out --prune.',
        },
        'CONFLICT',
      );
    report.warnings.push({ fact });
  }

  report.deletions = hash('sha256', `${samples.toSorted()} ${options.prune ? missing : ''}`).slice(0, 16);
  const count = report.deleted + samples.length;
  if (count > 0 && (options.deletions ?? report.deletions) !== report.deletions) {
    const fact = `The catalogue has changed since the preview, and this would now delete other shops: ${count} in all.`;
    throw new OptionError({ fact, option: 'deletions' }, 'CONFLICT');
  }
  if (!options.force && report.deleted > 0) checkShare(report.deleted, stored, unidentified);
}

/** A fifth of the source is a large drop. In a small source it takes half, or ten shops. */
function checkShare(missing: number, stored: number, unidentified: number): void {
  const isLarge = missing > Math.max(stored / 5, Math.min(stored / 2, 10));
  if (!isLarge && unidentified === 0) return;
  const doubt = isLarge
    ? 'which suggests an incomplete file'
    : `and ${unidentified} rejected records may be among them`;
  const fact = `This would delete ${missing} of ${stored} shops, ${doubt}.`;
  throw new OptionError({ fact, option: 'force', advice: 'Add --force to do it anyway.' }, 'CONFLICT');
}
