import type { Sql, TransactionSql } from 'postgres';
import type { SessionSettings } from './session-settings.js';

/** Lasts for one transaction, which has read the default level before any setting can change it. */
const READ_COMMITTED = "set transaction_isolation = 'read committed'";

/** Reads the same whatever `standard_conforming_strings` is. */
const literal = (text: string): string => `E'${text.replace(/['\\]/g, '$&$&')}'`;

/**
 * The client as Drizzle uses it, with settings that last for one transaction. Behind a transaction
 * pooler a session's settings would reach other clients, and not our next statement.
 * `endless` lifts the role's limit on the length of a transaction.
 */
export function withLocalSettings(client: Sql, settings: SessionSettings | undefined, endless: boolean): Sql {
  if (!settings && !endless) return client;
  return {
    options: client.options,
    unsafe: settings ? statementsWith(client, settings) : client.unsafe,
    begin: transactionsWith(client, settings ?? {}, endless),
  } as Sql;
}

/** A batch is one transaction that the server ends by itself, so no lock is held across a round trip. */
function statementsWith(
  client: Sql,
  settings: SessionSettings,
): (...args: Parameters<Sql['unsafe']>) => object {
  // SET LOCAL would log a warning each time, since a batch is no transaction block.
  const calls = Object.entries(settings).map(
    ([name, value]) => `set_config('${name}', ${literal(value)}, true)`,
  );
  const configure = `select ${calls.join(', ')}`;
  const send = async (statement: ReturnType<Sql['unsafe']>): Promise<unknown> =>
    (await client.batch([client.unsafe(READ_COMMITTED), client.unsafe(configure), statement]))[2];

  return (...args) => {
    const statement = client.unsafe(...args);
    return {
      values: () => send(statement.values() as unknown as typeof statement),
      // biome-ignore lint/suspicious/noThenProperty: like the driver's own queries, it starts when awaited
      then: (...handlers: Parameters<Promise<unknown>['then']>) => send(statement).then(...handlers),
    };
  };
}

function transactionsWith(
  client: Sql,
  settings: SessionSettings,
  endless: boolean,
): (work: (tx: TransactionSql) => Promise<unknown>) => Promise<unknown> {
  // Not a SELECT, after which the transaction could no longer choose its isolation level.
  const statements = Object.entries(settings).map(
    // The path is a list of quoted names already.
    ([name, value]) => `set local ${name} = ${name === 'search_path' ? value : literal(value)}`,
  );
  return (work) =>
    client.begin(async (tx) => {
      // Older servers refuse this setting, so it cannot be sent before the version is known.
      const lift = endless && Number.parseInt(String(client.parameters.server_version), 10) >= 17;
      await tx.unsafe(
        [READ_COMMITTED, ...statements, lift ? 'set local transaction_timeout = 0' : ''].join(';'),
      );
      return work(tx);
    });
}
