#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command, InvalidArgumentError } from 'commander';
import { BreakwaterError } from '../base/errors.js';
import { describeError } from '../db/errors.js';
import { openDatabase } from './database.js';
import { readSettings, type Settings } from './settings.js';
import type { WarmOptions } from './warm.js';

const { version, description } = JSON.parse(
  readFileSync(new URL('../../package.json', import.meta.url), 'utf8'),
);
const settings = (): Settings => readSettings(process.env);

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above 0.');
  return Number(text);
}

// Each command loads its own code, so that none pays for the libraries of the others.
const program = new Command('breakwater').version(version).description(description);

program
  .command('serve')
  .description('migrate the database, then serve')
  .action(async () => (await import('./serve.js')).serve(settings()));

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
  .command('warm')
  .description('load shops into Redis before they are asked for')
  .argument('[ids...]', "shops, by the database's own ids")
  .option('--category <name or id>', 'every shop in a category')
  .option('--all', 'every shop')
  .option('--rate <shops>', 'the most shops to load in a second', positiveInteger, 2000)
  .action(async (ids: string[], options: WarmOptions) =>
    (await import('./warm.js')).warm(settings(), ids, options),
  );

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(
    `breakwater: ${error instanceof BreakwaterError ? error.message : describeError(error)}\n`,
  );
  process.exitCode = 1;
}
