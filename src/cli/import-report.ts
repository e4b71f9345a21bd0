import { describe } from '../transfer/mapping/mapping.js';
import type { ImportPlan } from '../transfer/plan.js';
import type { Change, Report } from '../transfer/report.js';

/** Of each action. `--json` lists more. */
const CHANGES_PRINTED = 100;
const COLUMNS_PRINTED = 30;
const VALUE_LENGTH = 80;

export function describePlan(plan: ImportPlan): string {
  const { file, kind, mapping, source } = plan;
  if (kind === 'categories') return `Reading ${file.format} as categories: id, name, icon and sort.`;
  const into = source === undefined ? '' : ` into the source ${JSON.stringify(source)}`;
  if (kind === 'export') return `Reading ${file.format} as a Breakwater export${into}.`;

  const mapped = new Set([...mapping.fields.values()].flat(2).map(([name]) => name));
  const others = file.columns.filter((path) => path.length === 1 && !mapped.has(path[0])).flat();
  const shown = others.slice(0, COLUMNS_PRINTED);
  if (others.length > shown.length) shown.push(`and ${others.length - shown.length} more`);
  const rows = [
    ...Object.entries(describe(mapping.fields)),
    ...(others.length > 0 ? [['attributes', shown.join(', ')]] : []),
  ];
  const layout = mapping.layout.name === 'plain' ? '' : ` in the ${mapping.layout.name} layout`;
  const { map = [], ...single } = plan.remembered;
  const recalled = [...Object.entries(single), ...map.map((pair) => ['map', pair])].map(
    ([option, value]) => `--${option} ${JSON.stringify(value)}`,
  );
  const memory = recalled.length > 0 ? ` It remembers ${recalled.join(' ')}.` : '';
  return `Reading ${file.format}${layout}${into}.${memory}\n${rows.map(([field = '', from]) => `  ${field.padEnd(12)} <- ${from}\n`).join('')}`;
}

/** The lines that list what a dry run would do. */
export function describeChanges({ options, file }: ImportPlan, report: Report): string[] {
  if (!options.dryRun) return [];
  const show = (value: unknown): string => {
    const json = JSON.stringify(value ?? null);
    return json.length > VALUE_LENGTH ? `${json.slice(0, VALUE_LENGTH)}…` : json;
  };
  const linesOf = ({ action, line, id, externalId, name, fields }: Change): string[] => {
    const references = [
      id && `id ${id}`,
      externalId && `externalId ${show(externalId)}`,
      line && `${file.unit} ${line}`,
    ];
    const title = `  ${name === null ? '(no name)' : show(name)} (${references.filter(Boolean).join(', ')})`;
    const names = fields.map(({ field }) => (/^[\w.]+$/.test(field) ? field : show(field)));
    if (action === 'create') return [`${title}: ${names.join(', ')}`];
    return [
      title,
      ...fields.map(({ before, after }, index) => `    ${names[index]}: ${show(before)} -> ${show(after)}`),
    ];
  };
  const totals = { create: report.created, update: report.updated, delete: report.deleted };
  return Object.entries(totals).flatMap(([action, total]) => {
    const listed = report.changes.filter((change) => change.action === action).slice(0, CHANGES_PRINTED);
    const more = total > listed.length ? [`  … and ${total - listed.length} more`] : [];
    return total === 0 ? [] : [`Would ${action} ${total}:`, ...listed.flatMap(linesOf), ...more, ''];
  });
}

export function describeReport({ options }: ImportPlan, report: Report): string {
  const { created, updated, unchanged, missing, deleted, categoriesCreated, samplesRemoved, counts } = report;
  const filled = Object.entries(report.filled).map(([field, count]) => `  ${field.padEnd(12)} ${count}`);
  const lines = [
    `${created} created, ${updated} updated, ${unchanged} unchanged, ${missing} missing, ${counts.rejected} rejected.`,
    deleted > 0 && `Deleted: ${deleted}.`,
    samplesRemoved > 0 && `Sample shops removed, with the categories that only they had: ${samplesRemoved}.`,
    categoriesCreated > 0 && `New categories: ${categoriesCreated}.`,
    counts.misfit > 0 && `Values kept in attributes because they do not fit their field: ${counts.misfit}.`,
    counts.twin > 0 && `Records with the name and location of an earlier one: ${counts.twin}.`,
    counts.editKept + counts.editReplaced > 0 &&
      `Edited records: ${counts.editKept} kept their edits, ${counts.editReplaced} lost one to the file.`,
    counts.positionKept > 0 &&
      `Shops whose address changed and whose position did not: ${counts.positionKept}. Check that they have not moved.`,
    counts.outdated > 0 && `Rows of the export that were not applied: ${counts.outdated}.`,
    counts.keptHidden > 0 && `Shops that came back hidden, as they were: ${counts.keptHidden}.`,
    counts.keptDeleted > 0 &&
      `Records that stay deleted though the file has them: ${counts.keptDeleted}. --restore adds them again.`,
    counts.restored > 0 && `Deleted shops restored: ${counts.restored}.`,
    report.imported > 0 &&
      filled.length > 0 &&
      [`Shops with a value, of ${report.imported}:`, ...filled].join('\n'),
    report.withoutPosition > 0 &&
      `Shops with no position, which are not on the map: ${report.withoutPosition}. To find them by their addresses: breakwater geocode`,
    report.importId !== null && `To undo it: breakwater undo-import ${report.importId}`,
    options.dryRun && 'This was a dry run: nothing was written.',
  ];
  return lines.filter(Boolean).join('\n');
}
