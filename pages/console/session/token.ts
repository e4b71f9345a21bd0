const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
const QUOTED = /^[\p{Quotation_Mark}`](.*)[\p{Quotation_Mark}`]$/su;
const CURLY_QUOTES = /(?!["'])\p{Quotation_Mark}/gu;
const LABEL = /^(authorization:\s*)?bearer\s+|^ADMIN_TOKEN=/i;

/** The token in a pasted text, without what mail, chat and terminals put around it. Throws if it can hold none. */
export function cleanToken(pasted: string): string {
  const unwrap = (text: string): string => text.trim().replace(QUOTED, '$1').trim();
  const token = unwrap(unwrap(pasted.replace(INVISIBLE, '')).replace(LABEL, ''))
    .replace(CURLY_QUOTES, '')
    .replace(/\s/g, '');
  if (token === '') throw new Error('Enter a key.');
  const [stray] = /[^!-~]/u.exec(token) ?? [];
  if (stray) throw new Error(`A key cannot hold the character “${stray}”. Copy it again.`);
  return token;
}
