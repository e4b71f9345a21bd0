import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'rolldown';
import { scratchFolder } from './processes.js';
import { CLI, ROOT } from './stack.js';

/**
 * The built command with its dependencies, in a few files. Finding and reading a thousand is half the work
 * of a start, and the tests start hundreds of nodes. The package's own test runs the files as they are shipped.
 */
export async function bundleCommand(scope) {
  const dir = scratchFolder(scope);
  const asIfUnmoved = (code, id) =>
    id.startsWith(join(ROOT, 'dist'))
      ? code
          // Without it, the bundler follows those calls of `require`.
          .replace('const require = createRequire(import.meta.url);', '')
          .replaceAll('import.meta.url', JSON.stringify(pathToFileURL(id)))
      : undefined;
  await build({
    input: CLI,
    platform: 'node',
    treeshake: false,
    checks: { eval: false },
    // As Node resolves them.
    resolve: { mainFields: ['main'] },
    plugins: [
      { name: 'as-if-unmoved', transform: { filter: { code: 'import.meta.url' }, handler: asIfUnmoved } },
    ],
    output: {
      dir,
      entryFileNames: '[name].mjs',
      chunkFileNames: '[name]-[hash].mjs',
      keepNames: true,
      strictExecutionOrder: true,
    },
  });
  return join(dir, 'main.mjs');
}
