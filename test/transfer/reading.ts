import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { warningsAbout } from '../../src/transfer/import.js';
import { planImport } from '../../src/transfer/plan.js';
import { Report, withAdvice } from '../../src/transfer/report.js';
import { Rejection } from '../../src/transfer/rows/shop-row.js';
import { fileScope } from '../support/fixtures.js';
import { scratchFolder } from '../support/processes.js';

const path = join(scratchFolder(fileScope()), 'shops');

/** What an import would make of a file, with no database. Text and bytes are the file, and all else is written as JSON. */
export async function read(content, options = {}) {
  writeFileSync(
    path,
    typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
  );
  const plan = await planImport(path, options);
  const [shops, said] = [[], plan.warnings.map(withAdvice)];
  for await (const records of plan.file.records()) {
    for (const { line, values, problem } of records) {
      const row = problem ? new Rejection(problem) : plan.readRow(values);
      said.push(...(row.misfits ?? [row.reason]).map((reason) => `${line}: ${reason}`));
      if (row instanceof Rejection) continue;
      const shop = Object.entries({
        externalId: row.externalId,
        categories: row.categories?.values,
        ...row.fields,
      });
      const filled = shop.filter(([, value]) => value !== null && value !== undefined && value.length !== 0);
      shops.push(JSON.parse(JSON.stringify(Object.fromEntries(filled))));
    }
  }
  return { shops, said };
}

/** The shops of a file about which there is nothing to say. */
export async function shopsIn(content, options) {
  const { shops, said } = await read(content, options);
  if (said.length > 0) throw new Error(said.join('\n'));
  return shops;
}

/** What shows that the file is only a part of an API's answer. */
export async function signOfPart(content) {
  const { shops } = await read(content);
  return (await planImport(path, {})).file.signOfPart(shops.length);
}

/** The facts that an import of the file would warn of. */
export async function warningsOf(content, options = {}) {
  const { shops } = await read(content, options);
  const filled = Object.fromEntries(shops.flatMap(Object.keys).map((field) => [field, 1]));
  const report = Object.assign(new Report(), { created: shops.length, filled });
  return warningsAbout(await planImport(path, options), report).map(({ fact }) => fact);
}
