// npm run chaos -- [SEED] [READS]
import { Scope } from '../support/processes.js';
import { ensureInstalled } from '../support/programs.js';
import { runChaos } from './run.js';

const [seed = Date.now() % 1e6, reads = 1_000_000] = process.argv.slice(2).map(Number);
ensureInstalled(['initdb', 'redis']);
console.log(`Seed ${seed}: running until ${reads.toLocaleString('en')} reads have been answered.`);

const scope = new Scope();
process.on('SIGINT', () => scope.close().then(() => process.exit(130)));
const onFault = (name, sofar) => console.log(`${sofar.reads.toLocaleString('en')} reads: ${name}`);
const result = await runChaos(scope, { seed, reads, onFault, follows: true }).finally(() => scope.close());
console.log(result);
if (result.reads < reads || result.stale.length + result.failures.length > 0) process.exitCode = 1;
