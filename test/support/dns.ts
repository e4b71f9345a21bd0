import { createSocket } from 'node:dgram';
import { once } from 'node:events';

const HEADER_BYTES = 12;
const TYPE_A = 1;
/** Long, as Docker's is, so that a client that goes by it would never see a change. */
const TTL = [0, 0, 2, 88];

/** A DNS server on loopback that answers every name with its `addresses`. */
export async function startDns(scope, addresses) {
  const socket = createSocket('udp4');
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  scope.defer(() => socket.close());
  const dns = { port: socket.address().port, addresses };

  socket.on('message', (query, sender) => {
    const nameEnd = query.indexOf(0, HEADER_BYTES) + 1;
    const found = query.readUInt16BE(nameEnd) === TYPE_A ? dns.addresses : [];
    const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, found.length, 0, 0, 0, 0];
    const question = query.subarray(HEADER_BYTES, nameEnd + 4);
    const records = found.flatMap((address) => [
      0xc0,
      HEADER_BYTES,
      0,
      TYPE_A,
      0,
      1,
      ...TTL,
      0,
      4,
      ...address.split('.'),
    ]);
    socket.send(Buffer.from([...header, ...question, ...records]), sender.port, sender.address);
  });
  return dns;
}
