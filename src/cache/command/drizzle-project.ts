import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import type { Casing } from 'drizzle-orm';
import { createJiti } from 'jiti';

const CONFIG_FILES = ['ts', 'js', 'json'].map((extension) => `drizzle.config.${extension}`);

/** The application in the working directory, as its drizzle-kit config describes it. */
export class DrizzleProject {
  private constructor(
    private readonly configFile: string,
    private readonly folder: string,
    readonly casing: Casing | undefined,
  ) {}

  static async open(configFile: string | undefined = CONFIG_FILES.find(existsSync)): Promise<DrizzleProject> {
    if (!configFile) throw new Error(`Found no ${CONFIG_FILES[0]}. Name drizzle-kit's config with --config.`);
    const exported = await importFile(configFile);
    const { out = 'drizzle', casing } = (exported.default ?? exported) as { out?: string; casing?: Casing };
    return new DrizzleProject(configFile, out, casing);
  }

  /** The text of each, oldest first. */
  migrations(): string[] {
    return this.files().map((file) => readFileSync(file, 'utf8'));
  }

  /** drizzle-kit makes the file, so that its journal and snapshots stay whole. Returns the path. */
  addMigration(text: string): string {
    const before = this.files();
    const args = ['generate', '--custom', '--name=breakwater', `--config=${this.configFile}`];
    const output = execFileSync(process.execPath, [drizzleKit(), ...args], { encoding: 'utf8' });
    const file = this.files().find((each) => !before.includes(each));
    if (!file) throw new Error(`drizzle-kit wrote no migration in ${this.folder}:\n${output}`);
    writeFileSync(file, `${text}\n`);
    return file;
  }

  private files(): string[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return names
      .filter((name) => name.endsWith('.sql'))
      .sort()
      .map((name) => join(this.folder, name));
  }
}

/** TypeScript too, with the path aliases of the project's tsconfig.json. */
export function importFile(file: string): Promise<Record<string, unknown>> {
  if (!existsSync(file)) throw new Error(`There is no file ${file}.`);
  return createJiti(resolve(file), { tsconfigPaths: true, fsCache: false }).import(resolve(file));
}

function drizzleKit(): string {
  try {
    return join(dirname(createRequire(resolve('package.json')).resolve('drizzle-kit')), 'bin.cjs');
  } catch {
    throw new Error('drizzle-kit is not installed in this project.');
  }
}
