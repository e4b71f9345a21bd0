import { createCipheriv, createDecipheriv, hkdfSync } from 'node:crypto';
import { badInput, quote } from '../base/errors.js';
import { checkId } from '../catalog/validation.js';

export type IdKind = 'shop' | 'category';

/** Translates between the database's ids and the ones that clients see. */
export interface PublicIds {
  encode(kind: IdKind, id: bigint | string): string;
  /** Throws BAD_USER_INPUT, with no I/O, for anything that `encode` cannot have made. */
  decode(kind: IdKind, publicId: string): string;
}

export const plainIds: PublicIds = {
  encode: (_kind, id) => String(id),
  decode: (_kind, publicId) => checkId(publicId),
};

/**
 * One AES block holds the id and eight bytes that name its kind. A guess decrypts to the right
 * eight bytes once in 2^64 tries. ECB is the plain block cipher, which is all one block needs.
 */
export function opaqueIds(secret: string): PublicIds {
  const key = Buffer.from(hkdfSync('sha256', secret, '', 'breakwater public ids', 16));
  const cipher = createCipheriv('aes-128-ecb', key, null).setAutoPadding(false);
  const decipher = createDecipheriv('aes-128-ecb', key, null).setAutoPadding(false);
  const label = (kind: IdKind): string => kind.padEnd(8);

  return {
    encode(kind, id) {
      const block = Buffer.alloc(16, label(kind));
      block.writeBigInt64BE(BigInt(id));
      return cipher.update(block).toString('base64url');
    },
    decode(kind, publicId) {
      // The last character has spare bits, so only four are possible. That gives each id one spelling.
      if (/^[\w-]{21}[AQgw]$/.test(publicId)) {
        const block = decipher.update(Buffer.from(publicId, 'base64url'));
        if (block.toString('latin1', 8) === label(kind)) return String(block.readBigInt64BE());
      }
      throw badInput(`${quote(publicId)} is not the id of a ${kind}.`);
    },
  };
}
