/**
 * VS Code runs the command of a chord such as Ctrl+K Space, but the webview also receives its keys. Without this, the
 * Space would scroll the page or click the focused button.
 */
export function suppressChordDefaults(): void {
  let isChordPending = false;
  let isSpaceSuppressed = false;
  window.addEventListener("keydown", (event) => {
    isSpaceSuppressed = isChordPending && event.key === " ";
    isChordPending = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "k";
    if (isSpaceSuppressed) event.preventDefault();
  });
  window.addEventListener("keyup", (event) => {
    if (isSpaceSuppressed) event.preventDefault();
  });
}
