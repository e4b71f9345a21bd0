#!/usr/bin/env node
import { parseArgs } from 'node:util';
import type { Tables } from '../tables/declaration.js';
import { trackAll } from '../tables/tracking.js';
import { DrizzleProject, importFile } from './drizzle-project.js';
import { migrationSql } from './migration.js';

const USAGE = `Usage:
  breakwater-cache generate FILE   write a migration that installs or upgrades the SQL for the "tables" that FILE exports
  breakwater-cache remove          write a migration that removes all of that SQL

Options:
  --config FILE                    drizzle-kit's config (default: drizzle.config.ts)
  --replace                        with generate, also drop the triggers that only earlier versions need`;

async function run(): Promise<string> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      config: { type: 'string' },
      replace: { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return USAGE;
  const [command, file] = positionals;
  if (positionals.length !== { generate: 2, remove: 1 }[command as string]) throw new Error(USAGE);

  const project = await DrizzleProject.open(values.config);
  const tables = file === undefined ? undefined : trackAll(await tablesIn(file), project.casing);
  const text = migrationSql(project.migrations(), tables, values.replace);
  return text
    ? `Wrote ${project.addMigration(text)}. Apply it with drizzle-kit migrate.`
    : 'The migrations are up to date.';
}

async function tablesIn(file: string): Promise<Tables> {
  const { tables } = await importFile(file);
  if (typeof tables === 'object' && tables !== null) return tables as Tables;
  throw new Error(`${file} must export "tables": the object that cache.tables is given.`);
}

try {
  console.log(await run());
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
// A schema's module may have opened a pool.
process.exit();
