// Nobody should lose time under a dialog. Against house bots alone, the match is paused while one is open.

/**
 * `kind` selects the dialogs that count, and `mayPause` says whether a pause would hold up nobody else.
 * @param {string} kind @param {() => boolean} mayPause @param {(type: "pause" | "resume") => void} send @param {() => void} onClosed
 */
export function pauseUnderDialogs(kind, mayPause, send, onClosed) {
  let [wasOpen, paused] = [false, false];
  const check = () => {
    const open = Boolean(document.querySelector(`body > dialog${kind}`));
    if (open === wasOpen) return;
    wasOpen = open;
    if (paused) send("resume");
    paused = open && mayPause();
    if (paused) send("pause");
    if (!open) onClosed();
  };
  new MutationObserver(check).observe(document.body, { childList: true });
}
