import type { Database } from '../db/database.js';
import { isBlank, isObject, Link, type Path, type Values, valueAt } from './files/record-file.js';
import { FIELDS } from './mapping/column-names.js';
import { describeOrigins, NoNameColumn } from './mapping/mapping.js';
import { type ImportOptions, type ImportPlan, planImport } from './plan.js';
import type { Remark } from './remarks.js';
import type { Report } from './report.js';
import type { MappingSummary, ReportSummary } from './summary-types.js';

const SAMPLES = 3;
const SAMPLE_LENGTH = 80;
/** Beside those that give a field. */
const COLUMNS_LISTED = 500;

export function mappedColumns({ mapping }: ImportPlan): [field: string, columns: string][] {
  return Array.from(mapping.fields, ([field, origins]) => [field, describeOrigins(origins)]);
}

/** A report as JSON. */
export function reportSummary(
  plan: ImportPlan,
  report: Report,
  word: (warning: Remark) => string,
): ReportSummary {
  const { created, updated, unchanged, missing, deleted, categoriesCreated, samplesRemoved, counts } = report;
  return {
    ...{ created, updated, unchanged, missing, rejected: counts.rejected, deleted },
    ...{ categoriesCreated, samplesRemoved },
    withoutPosition: report.withoutPosition,
    importId: report.importId,
    deletions: report.deletions,
    dryRun: plan.options.dryRun ?? false,
    source: plan.source ?? null,
    layout: plan.mapping.layout.name,
    mapping: Object.fromEntries(mappedColumns(plan)),
    remembered: plan.remembered,
    filled: report.filled,
    warnings: report.warnings.map(word),
    noteCounts: counts,
    notes: report.notes,
    ...(plan.options.dryRun && { changes: report.changes }),
  };
}

/** How a file would be read. One without names is not refused, since its columns are needed to choose from. */
export async function mappingSummary(
  path: string,
  options: ImportOptions,
  database: Database,
): Promise<MappingSummary> {
  const { file, kind, mapping, sample, source, warnings, remembered } = await planImport(
    path,
    options,
    database,
  ).catch((error) => {
    if (!(error instanceof NoNameColumn)) throw error;
    return planImport(path, { ...options, map: [...(options.map ?? []), 'name='] }, database);
  });
  const given = [...mapping.fields].flatMap(([field, origins]) =>
    origins.flat().map((path) => ({ field, path })),
  );
  const fieldOf = new Map(given.map(({ field, path }) => [path.join('.'), field]));
  // The parts of a geometry are not columns to choose from, and nor is an object that only holds columns.
  const isPart = (path: Path): boolean =>
    path.some((_, length) => length > 0 && fieldOf.has(path.slice(0, length).join('.')));
  const groups = new Set(file.columns.map((path) => path.slice(0, -1).join('.')));
  let others = 0;
  const listed = new Map(
    [...file.columns, ...given.map(({ path }) => path)].map((path) => [path.join('.'), path]),
  );
  const columns = [...listed]
    .filter(
      ([name, path]) =>
        fieldOf.has(name) || (!isPart(path) && !groups.has(name) && ++others <= COLUMNS_LISTED),
    )
    .map(([name, path]) => ({ name, field: fieldOf.get(name) ?? null, samples: samplesOf(path, sample) }));

  return {
    format: file.format,
    unit: file.unit,
    kind,
    layout: mapping.layout.name,
    source: source ?? null,
    remembered,
    columns,
    columnsNotListed: Math.max(others - COLUMNS_LISTED, 0),
    fields: FIELDS,
    warnings: warnings.map(({ fact }) => fact),
  };
}

function samplesOf(path: Path, records: readonly Values[]): string[] {
  const samples = new Set<string>();
  for (const record of records) {
    const value = valueAt(record, path);
    if (isBlank(value)) continue;
    const isNested = Array.isArray(value) || (isObject(value) && !(value instanceof Link));
    const text = isNested ? JSON.stringify(value) : String(value);
    samples.add(text.length > SAMPLE_LENGTH ? `${text.slice(0, SAMPLE_LENGTH)}…` : text);
    if (samples.size === SAMPLES) break;
  }
  return [...samples];
}
