import type { Database } from '../db/database.js';
import { Link, type Path, type Values } from './files/record-file.js';
import { FIELDS } from './mapping/column-names.js';
import { valuesOf } from './mapping/evidence.js';
import { describe, NoNameColumn } from './mapping/mapping.js';
import { type ImportOptions, type ImportPlan, planImport } from './plan.js';
import type { Remark, Report } from './report.js';
import type { MappingSummary, ReportSummary } from './summary-types.js';

const SAMPLES = 3;
const SAMPLE_LENGTH = 80;
/** Beside those that give a field. */
const COLUMNS_LISTED = 500;

/** A report as JSON. */
export function reportSummary(plan: ImportPlan, report: Report, word: (of: Remark) => string): ReportSummary {
  const { onNote, maxChanges, warnings, counts: noteCounts, changes, ...plain } = report;
  const [{ source = null, mapping, remembered }, { dryRun = false }] = [plan, plan.options];
  const read = { source, layout: mapping.layout.name, mapping: describe(mapping.fields), remembered };
  const said = { rejected: noteCounts.rejected, warnings: warnings.map(word), noteCounts };
  return { ...plain, ...read, ...said, dryRun, ...(dryRun && { changes }) };
}

/** How a file would be read. One without names is not refused, since its columns are needed to choose from. */
export async function mappingSummary(
  path: string,
  options: ImportOptions,
  from: Database,
): Promise<MappingSummary> {
  const plan = await planImport(path, options, from).catch((error) => {
    if (!(error instanceof NoNameColumn)) throw error;
    return planImport(path, { ...options, map: [...(options.map ?? []), 'name='] }, from);
  });
  const { file, kind, mapping, sample, source = null, remembered } = plan;
  const given = [...mapping.fields].flatMap(([field, all]) => all.flat().map((path) => ({ field, path })));
  const fieldOf = new Map(given.map(({ field, path }) => [path.join('.'), field]));
  // The parts of a geometry are not columns to choose from, and nor is an object that only holds columns.
  const isPart = (path: Path): boolean =>
    path.some((_, length) => length > 0 && fieldOf.has(path.slice(0, length).join('.')));
  const groups = new Set(file.columns.map((path) => path.slice(0, -1).join('.')));
  let others = 0;
  const all = [...file.columns, ...given.map(({ path }) => path)];
  const isListed = ([name, path]: [string, Path]): boolean =>
    fieldOf.has(name) || (!isPart(path) && !groups.has(name) && ++others <= COLUMNS_LISTED);
  const columns = [...new Map(all.map((path) => [path.join('.'), path]))]
    .filter(isListed)
    .map(([name, path]) => ({ name, field: fieldOf.get(name) ?? null, samples: samplesOf(path, sample) }));
  const read = {
    format: file.format,
    unit: file.unit,
    kind,
    layout: mapping.layout.name,
    source,
    remembered,
  };
  const [columnsNotListed, warnings] = [
    Math.max(others - COLUMNS_LISTED, 0),
    plan.warnings.map(({ fact }) => fact),
  ];
  return { ...read, columns, columnsNotListed, fields: FIELDS, warnings };
}

function samplesOf(path: Path, records: readonly Values[]): string[] {
  const samples = new Set<string>();
  for (const value of valuesOf(path, records)) {
    const text =
      typeof value === 'object' && !(value instanceof Link) ? JSON.stringify(value) : String(value);
    samples.add(text.length > SAMPLE_LENGTH ? `${text.slice(0, SAMPLE_LENGTH)}…` : text);
    if (samples.size === SAMPLES) break;
  }
  return [...samples];
}
