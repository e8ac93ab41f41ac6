import type { IncomingMessage } from 'node:http';

export const SECURITY_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    // The renderer colours its charts with style attributes.
    "style-src-attr 'unsafe-inline'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

/** A document carries its own styles, and needs nothing else. */
export const DOCUMENT_HEADERS = {
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
};

/** Host stops a rebound DNS name from reading the page; Origin stops another site from acting through it. */
export function isOwnOrigin({ method, headers: { host, origin } }: IncomingMessage, port: number): boolean {
  if (host !== `127.0.0.1:${port}` && host !== `localhost:${port}`) return false;
  return origin === `http://${host}` || (origin === undefined && method === 'GET');
}
