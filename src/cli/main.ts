#!/bin/sh
//bin/sh -c :; MALLOC_ARENA_MAX=1 MALLOC_MMAP_THRESHOLD_=131072 exec node --max-semi-space-size=8 "$0" "$@"
// To the shell that line starts Node on this file, with what a running process cannot set and Alpine's `env` cannot pass.
// The variables have glibc give freed memory back, and the option halves V8's space for new objects. They save 55 MB.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Command, InvalidArgumentError, Option } from 'commander';
import { BreakwaterError } from '../base/errors.js';
import { describeError } from '../db/errors.js';
import type { ExportOptions } from '../transfer/export.js';
import type { ImportOptions } from '../transfer/plan.js';
import type { GeocodeOptions } from './geocode.js';
import type { Settings } from './settings.js';
import type { WarmOptions } from './warm.js';

// On Node 20, `require` loads a large graph of ES modules with a fifth less work than `import`.
const require = createRequire(import.meta.url);
const { readSettings }: typeof import('./settings.js') = require('./settings.js');
const { openDatabase, withDatabase }: typeof import('./database.js') = require('./database.js');

const { version, description } = JSON.parse(
  readFileSync(new URL('../../package.json', import.meta.url), 'utf8'),
);
const settings = (): Settings => readSettings(process.env);

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above 0.');
  return Number(text);
}

// A reader such as `head` may stop early. That must not end the work.
for (const output of [process.stdout, process.stderr]) {
  output.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

// Each command loads its own code, so that none pays for the libraries of the others.
const program = new Command('breakwater').version(version).description(description);

program
  .command('serve')
  .description('migrate the database, then serve')
  .action(() => (require('./serve.js') as typeof import('./serve.js')).serve(settings()));

program
  .command('migrate')
  .description('migrate the database and exit')
  .action(async () => {
    const { database, migrations } = await openDatabase(settings());
    await database.close();
    process.stdout.write(
      migrations > 0 ? `Applied ${migrations} migrations.\n` : 'The database is up to date.\n',
    );
  });

program
  .command('import')
  .description('import shops from CSV, TSV, xlsx, GeoJSON, JSON, JSON Lines or KML, in one transaction')
  .argument('<file>', 'or - for standard input, which needs --source')
  .option('--source <name>', "the data set that the shops belong to (default: the file's name without dates)")
  .option(
    '--map <field=column>',
    'read a field from this column, or from several joined with +; repeatable',
    (next: string, earlier: string[] = []) => [...earlier, next],
  )
  .option('--encoding <name>', "the file's text encoding (default: utf-8)")
  .option('--sheet <name>', 'the sheet of a workbook to read')
  .option('--list <keys>', 'the list of a JSON file to read, such as data.stores')
  .addOption(
    new Option('--coordinates <order>', 'the order of a location that is two bare numbers').choices([
      'lat,lon',
      'lon,lat',
    ]),
  )
  .option('--forget', 'drop the mapping and options that the source remembers from its last import')
  .option('--dry-run', 'list what would change, and write nothing')
  .option('--restore', 'add again the shops that were deleted through the API')
  .option('--prune', 'delete the shops of --source that the file does not have')
  .option('--force', 'let --prune delete a large share of them')
  .option('--keep-ids', "give new shops the file's ids")
  .option('--json', 'print the report as one JSON object')
  .addHelpText(
    'after',
    '\nExit code: 0 if all was imported, 2 if some records were rejected, 1 if nothing was imported.',
  )
  .action(async (file: string, options: ImportOptions) =>
    (await import('./import.js')).importFile(settings(), file, options),
  );

program
  .command('imports')
  .description('list the latest imports, with their ids')
  .action(async () => (await import('./undo.js')).printImports(settings()));

program
  .command('undo-import')
  .description('undo an import, but for the shops that have changed since')
  .argument('<id>', 'from `breakwater imports`')
  .option('--json', 'print the report as one JSON object')
  .action(async (id: string, options: { json?: boolean }) =>
    (await import('./undo.js')).undo(settings(), { importId: id }, options),
  );

program
  .command('undo')
  .description('undo any action, but for the shops that have changed since')
  .argument('<id>', "the action's, from the console's History tab or the API")
  .option('--json', 'print the report as one JSON object')
  .action(async (id: string, options: { json?: boolean }) =>
    (await import('./undo.js')).undo(settings(), { actionId: id }, options),
  );

program
  .command('geocode')
  .description('give positions to the shops that have none: through GEOCODER_URL, or else at their town')
  .option('--refine', 'also ask the geocoder for the shops that have only the middle of their town')
  .option('--json', 'print the report as one JSON object')
  .action(async (options: GeocodeOptions) => (await import('./geocode.js')).geocode(settings(), options));

program
  .command('export')
  .description('write the shops to standard output')
  .addOption(new Option('--format <format>').choices(['csv', 'jsonl', 'geojson']).default('csv'))
  .option('--source <name>', 'only the shops of this data set')
  .option('--categories', 'the categories instead of the shops')
  .option('--bom', 'start CSV with a byte-order mark, which Excel needs')
  .action(async (options: ExportOptions) => {
    const { runExport } = await import('../transfer/export.js');
    await withDatabase(settings(), (database) => runExport(database, options, process.stdout)).catch(
      (error) => {
        if (error.code !== 'EPIPE') throw error;
      },
    );
  });

program
  .command('copy')
  .description(
    'copy the embedded database in DATA_DIR, whole, into the empty Postgres database in DATABASE_URL',
  )
  .action(async () => (await import('./copy.js')).copy(settings()));

program
  .command('warm')
  .description('load shops into Redis before they are asked for')
  .argument('[ids...]', "shops, by the database's own ids")
  .option('--category <name or id>', 'every shop in a category')
  .option('--all', 'every shop')
  .option('--rate <shops>', 'the most shops to load in a second', positiveInteger, 2000)
  .action(async (ids: string[], options: WarmOptions) =>
    (await import('./warm.js')).warm(settings(), ids, options),
  );

program
  .command('drill')
  .description('stage five cache failures against plain cache-aside and Breakwater, on scratch servers')
  .action(async () => (await import('./drill.js')).drill());

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(
    `breakwater: ${error instanceof BreakwaterError ? error.message : describeError(error)}\n`,
  );
  process.exitCode = 1;
}
