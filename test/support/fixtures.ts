import { afterAll, inject, onTestFinished } from 'vitest';
import { Scope, WORKER } from './processes.js';
import { startStack } from './stack.js';

/** The Postgres server that this worker's test files use in turn, each with databases of its own. */
export const postgresPort = inject('postgresPorts')[WORKER - 1];

export function testScope() {
  const scope = new Scope();
  onTestFinished(() => scope.close());
  return scope;
}

export function fileScope() {
  const scope = new Scope();
  afterAll(() => scope.close());
  return scope;
}

/** A stack that ends with the current test. */
export const testStack = (options) => startStack(testScope(), postgresPort, options);

/** A stack that a file's tests share. They keep apart by using different shops. */
export const fileStack = (options) => startStack(fileScope(), postgresPort, options);
