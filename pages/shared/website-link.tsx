import type { VNode } from 'preact';

/** Files often leave out the scheme, as in www.example.com/shop. */
const BARE_HOST = /^[\p{L}\p{N}-]+(\.[\p{L}\p{N}-]+)*\.\p{L}{2,}([/?#]\S*)?$/u;

function webAddress(text: string): URL | undefined {
  const address = BARE_HOST.test(text) ? `https://${text}` : text;
  if (!/^https?:\/\//i.test(address)) return undefined;
  try {
    const url = new URL(address);
    // In https://bank.example@evil.example, what looks like the host is a user's name.
    return url.username || url.password ? undefined : url;
  } catch {
    return undefined;
  }
}

/** A link if it is an http or https address, and otherwise text. */
export function WebsiteLink({ website }: { website: string }): VNode {
  const url = webAddress(website.trim());
  if (!url) return <span>{website}</span>;
  return (
    <a href={url.href} target="_blank" rel="noopener noreferrer nofollow">
      {url.host.replace(/^www\./, '') + url.pathname.replace(/\/$/, '')}
    </a>
  );
}
