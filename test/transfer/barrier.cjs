// Loaded into a node and its children. A job stops when it reports progress in the step that the file `hold` names,
// writes its process id to `held`, and goes on when `hold` is gone.
const { existsSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

const [hold, held] = ['hold', 'held'].map((name) => join(process.env.BARRIER_FOLDER, name));
const send = process.send?.bind(process);

if (send) {
  process.send = (message, ...rest) => {
    const result = send(message, ...rest);
    if (
      message.progress?.fraction > 0 &&
      existsSync(hold) &&
      message.progress.step === readFileSync(hold, 'utf8')
    ) {
      writeFileSync(`${held}.new`, String(process.pid));
      renameSync(`${held}.new`, held);
      while (existsSync(hold)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
    return result;
  };
}
