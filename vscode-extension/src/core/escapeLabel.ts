/**
 * Prevents `text` from being parsed as a link in a notification, or as an icon in a quick pick or the status bar.
 * A zero-width space is the only escape that works for both syntaxes.
 */
export function escapeLabel(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}
