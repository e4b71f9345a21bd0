// Copies into this package the files of the project's build that the library and its command import.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const built = join(import.meta.dirname, '../../dist');
const own = join(import.meta.dirname, 'dist');

function reachedFrom(roots, extension) {
  const files = new Set(roots.map((root) => root + extension));
  for (const file of files) {
    const imports = readFileSync(join(built, file), 'utf8').matchAll(
      /(?:from |import\()['"](\.[^'"]+)\.js['"]/g,
    );
    for (const [, path] of imports) files.add(join(dirname(file), path + extension));
  }
  return [...files];
}

function copy(files, folder) {
  for (const file of files) cpSync(join(built, file), join(folder, file));
}

const modules = ['cache/index', 'cache/responses/apollo', 'cache/responses/yoga'];
const types = reachedFrom(modules, '.d.ts');
rmSync(own, { recursive: true, force: true });
copy([...reachedFrom([...modules, 'cache/command/main'], '.js'), ...types], own);

// `require` loads the same modules as `import`. But TypeScript then sees Drizzle's CommonJS types, which
// it holds to differ from the others. A copy of our types that counts as CommonJS sees those too.
for (const folder of [built, own].map((dist) => join(dist, 'commonjs'))) {
  copy(types, folder);
  writeFileSync(join(folder, 'package.json'), '{ "type": "commonjs" }\n');
}
