import type { IncomingMessage } from 'node:http';
import { isIP, type Socket } from 'node:net';
import ipaddr from 'ipaddr.js';
import proxyAddr from 'proxy-addr';
import type { HttpOptions } from '../options.js';

export interface ClientAddress {
  /** An IPv4 address, or an IPv6 /64, since one subscriber has a whole one. */
  readonly name: string;
  /** It may be a proxy that stands for many people, so it is never shut out of cached data. */
  readonly shared: boolean;
}

const PRIVATE_RANGES = ['loopback', 'private', 'uniqueLocal', 'linkLocal', 'carrierGradeNat'];
const FORWARDING_HEADER = /^(forwarded|via|x-(original-)?forwarded(-.+)?|.+-(real|client|connecting)-ip)$/;

/** Whether the caller itself is on this machine or a private network, and no proxy speaks for it. */
export function isDirectAndPrivate({ socket, headers }: IncomingMessage): boolean {
  return (
    PRIVATE_RANGES.includes(parse(socket.remoteAddress ?? '::').range()) &&
    !Object.keys(headers).some((name) => FORWARDING_HEADER.test(name))
  );
}

/** Makes the function that tells who sent a request. Throws on a malformed proxy address. */
export function clientAddresses(
  trustProxy: HttpOptions['trustProxy'],
): (req: IncomingMessage) => ClientAddress {
  if (trustProxy === undefined) return unconfigured();
  const isProxy =
    typeof trustProxy === 'number'
      ? (_: string, hop: number) => hop < trustProxy
      : proxyAddr.compile(trustProxy);
  const addressOf = (req: IncomingMessage): ClientAddress => {
    const peer = req.socket.remoteAddress ?? '::';
    // Some load balancers append the client's port.
    const forwarded = proxyAddr(req, isProxy).replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
    const address = isIP(forwarded) && ipaddr.isValid(forwarded) ? forwarded : peer;
    return { name: nameOf(address), shared: address === peer && isProxy(peer, 0) };
  };
  // Each request is asked about twice in a row: for its memory, and at the gate.
  let last: { socket: Socket; header: unknown; address: ClientAddress } | undefined;
  return (req) => {
    const [socket, header] = [req.socket, req.headers['x-forwarded-for']];
    if (last?.socket !== socket || last.header !== header) last = { socket, header, address: addressOf(req) };
    return last.address;
  };
}

/** Forwarding headers are not believed, but they and a private address are signs of a proxy. */
function unconfigured(): (req: IncomingMessage) => ClientAddress {
  const peers = new WeakMap<Socket, ClientAddress>();
  return ({ socket, headers }) => {
    let peer = peers.get(socket);
    if (!peer) {
      const address = socket.remoteAddress ?? '::';
      peer = { name: nameOf(address), shared: parse(address).range() !== 'unicast' };
      peers.set(socket, peer);
    }
    const forwarded = peer.shared
      ? undefined
      : (headers['x-forwarded-for'] ?? headers.forwarded ?? headers['x-real-ip']);
    return forwarded ? { name: peer.name, shared: true } : peer;
  };
}

function parse(address: string): ipaddr.IPv4 | ipaddr.IPv6 {
  return ipaddr.process(address.replace(/%.*/, ''));
}

function nameOf(address: string): string {
  const parsed = parse(address);
  if (!('parts' in parsed)) return parsed.toString();
  return `${new ipaddr.IPv6([...parsed.parts.slice(0, 4), 0, 0, 0, 0])}/64`;
}
