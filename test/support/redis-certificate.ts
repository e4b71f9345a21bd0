import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { scratchFolder } from './processes.js';
import { pathOf } from './programs.js';

/** A certificate that is its own authority, for a subject such as `DNS:localhost` or `IP:127.0.0.1`. */
export function makeCertificate(scope, subject) {
  const folder = scratchFolder(scope);
  const [file, keyFile] = [join(folder, 'certificate.pem'), join(folder, 'key.pem')];
  const request = 'req -x509 -nodes -days 2 -newkey rsa:2048 -subj /CN=test'.split(' ');
  const output = ['-addext', `subjectAltName=${subject}`, '-out', file, '-keyout', keyFile];
  execFileSync(pathOf('openssl'), [...request, ...output], { stdio: 'pipe' });
  return { file, keyFile };
}
