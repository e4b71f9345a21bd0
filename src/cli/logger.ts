import { destination, pino } from 'pino';
import type { Logger } from '../base/log.js';
import type { Settings } from './settings.js';

/** JSON lines on standard error. Standard output is for what a command produces. */
export function createLogger({ LOG_LEVEL }: Settings): Logger {
  return pino({ level: LOG_LEVEL, formatters: { level: (level) => ({ level }) } }, destination(2));
}
