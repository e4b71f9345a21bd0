// Adds a migration when the change log's SQL, or what the catalogue watches, differs from the last one that was generated.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { changeLogSql, triggerSql } from '../src/cache/index.js';
import { categories, shops } from '../src/catalog/tables.js';
import { categoryTracking, shopTracking } from '../src/catalog/tracking.js';

const BREAKPOINT = '\n--> statement-breakpoint\n';
const PARTS = {
  changeLogSql,
  'triggerSql(shops)': triggerSql(shops, shopTracking),
  'triggerSql(categories)': triggerSql(categories, categoryTracking),
};

const migrations = (): string[] =>
  readdirSync('drizzle')
    .filter((name) => name.endsWith('.sql'))
    .sort()
    .map((name) => `drizzle/${name}`);
const lines = migrations().flatMap((file) => readFileSync(file, 'utf8').split('\n'));

const outdated = Object.entries(PARTS).flatMap(([part, statements]) => {
  const text = statements.map((statement) => `${statement};`).join(BREAKPOINT);
  const label = `-- Generated from ${part}:`;
  const heading = `${label} ${hash('sha256', text).slice(0, 12)}`;
  return lines.findLast((line) => line.startsWith(label)) === heading ? [] : [`${heading}\n${text}`];
});

if (outdated.length > 0) {
  const command = 'generate --config drizzle/drizzle.config.ts --custom --name triggers';
  execFileSync('drizzle-kit', command.split(' '), { stdio: 'inherit' });
  writeFileSync(migrations().at(-1) as string, `${outdated.join(BREAKPOINT)}\n`);
}
