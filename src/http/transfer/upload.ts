import type { FileHandle } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { BreakwaterError, badInput, overLimit, unavailable } from '../../base/errors.js';
import { namelessFile } from '../../base/nameless-file.js';

/** An upload may take any time, but not be silent for this long. */
const SILENCE_MS = 60_000;
/** For this long the rest of a refused file is read and dropped. Closing at once could lose the refusal. */
const LINGER_MS = 5000;

const receiving = new WeakSet<Socket>();

/** Whether staff are sending a file on this connection, to which the deadline of a request does not apply. */
export function isUploading(socket: Socket): boolean {
  return receiving.has(socket);
}

/** Closing while a file arrives resets the connection, and a proxy then gives its own error in place of our refusal. */
export function stayOpenForFile(req: IncomingMessage, res: ServerResponse): void {
  const hasBody = Number(req.headers['content-length']) > 0 || 'transfer-encoding' in req.headers;
  if (!hasBody || res.shouldKeepAlive) return;
  res.shouldKeepAlive = true;
  req.once('end', () => {
    res.shouldKeepAlive = false;
  });
}

/** Stores a request's body. */
export async function receiveFile(req: IncomingMessage, maxBytes: number): Promise<FileHandle> {
  if (/^multipart\//i.test(req.headers['content-type'] ?? ''))
    throw badInput(
      'Send the file itself as the body, and not a form. With curl that is --data-binary @FILE.',
    );
  if (Number(req.headers['content-length']) > maxBytes) throw tooLarge(maxBytes);

  const { socket } = req;
  receiving.add(socket.setTimeout(SILENCE_MS));
  let file: FileHandle | undefined;
  try {
    file = await namelessFile();
    let size = 0;
    // The connection must outlive a refusal, to carry it.
    for await (const chunk of req.iterator({ destroyOnReturn: false })) {
      size += chunk.length;
      if (size > maxBytes) throw tooLarge(maxBytes);
      await file.appendFile(chunk);
    }
    return file;
  } catch (error) {
    await file?.close();
    req.resume();
    setTimeout(() => req.complete || socket.destroy(), LINGER_MS).unref();
    if (error instanceof BreakwaterError) throw error;
    throw unavailable(`The file could not be stored: ${(error as NodeJS.ErrnoException).code}.`, error);
  } finally {
    receiving.delete(socket);
    socket.setTimeout(0);
  }
}

function tooLarge(maxBytes: number): BreakwaterError {
  const limit = `${Number((maxBytes / 2 ** 20).toFixed(3))} MB`;
  return overLimit('body', `The file is larger than ${limit}. Compress it, or import it with the command.`);
}
