// Preloaded into a node, on every thread, to make its disk act as a real one can.
// While the file TEST_DISK/full exists, writes fail. And what is flushed is copied into TEST_DISK,
// by inode, so that a test can rebuild what a power cut would leave.
const fs = require('node:fs');
const { join } = require('node:path');

const { TEST_DISK, DATA_DIR } = process.env;
const { openSync, writeSync, fsyncSync } = fs;
const paths = new Map();
const idOf = ({ ino, birthtimeMs }) => `${ino}-${birthtimeMs}`;

fs.openSync = (path, ...rest) => {
  const descriptor = openSync(path, ...rest);
  paths.set(descriptor, String(path));
  return descriptor;
};

fs.writeSync = (descriptor, ...rest) => {
  if (paths.get(descriptor)?.startsWith(DATA_DIR) && fs.existsSync(join(TEST_DISK, 'full')))
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
  return writeSync(descriptor, ...rest);
};

fs.fsyncSync = (descriptor) => {
  fsyncSync(descriptor);
  const path = paths.get(descriptor);
  if (!path.startsWith(DATA_DIR)) return;
  const stats = fs.fstatSync(descriptor);
  const draft = join(TEST_DISK, 'draft');
  if (stats.isDirectory()) {
    const entries = fs.readdirSync(path).map((name) => {
      const entry = fs.lstatSync(join(path, name));
      return { name, id: idOf(entry), isDirectory: entry.isDirectory() };
    });
    fs.writeFileSync(draft, JSON.stringify(entries));
  } else fs.copyFileSync(path, draft);
  fs.renameSync(draft, join(TEST_DISK, path === DATA_DIR ? 'root' : idOf(stats)));
};
