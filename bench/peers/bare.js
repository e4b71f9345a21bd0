// The limit: it reads each request and sends a fixed body, which a PUT sets.
import { createServer } from 'node:http';

let body = '';
let headers = [];

const server = createServer((req, res) => {
  const chunks = [];
  req.on('data', (chunk) => chunks.push(chunk));
  req.on('end', () => {
    if (req.method === 'PUT') {
      body = Buffer.concat(chunks).toString('latin1');
      headers = ['content-type', 'application/json; charset=utf-8', 'content-length', String(body.length)];
    }
    // The cheapest way to send, which is also Breakwater's.
    res.writeHead(200, headers).cork();
    res.write(body, 'latin1');
    res.uncork();
    res.end();
  });
});
server.listen(0, '127.0.0.1', () => console.log(`serving http://127.0.0.1:${server.address().port}/graphql`));
