// The message about the latest action. There is only ever one, so an Undo cannot outlive the action that it belongs to.

import { h } from "./dom.js";
import { withCode } from "./format.js";
import { icon } from "./icons.js";
import { button } from "./ui.js";

const PLAIN_MS = 6000;
const ACTION_MS = 30_000;

let current = null;

export function dismissToast() {
  const hadFocus = current?.element.contains(document.activeElement);
  current?.element.remove();
  current = null;
  if (hadFocus) document.querySelector("h1")?.focus({ preventScroll: true });
}

/**
 * A warning or a problem stays until the next action or page. An `action` is `{ label, run, subject, applies }`:
 * `subject` names what it acts on, and the toast goes once `applies()` resolves to false.
 */
export function toast(message, { tone, action, lasting = Boolean(tone), untilOnline = false } = {}) {
  dismissToast();
  const dismiss = () => current?.element === element && dismissToast();
  const element = h(
    "div.toast",
    { "data-tone": tone },
    h("p", withCode(message), action?.subject && h("span.subject", { dir: "auto" }, action.subject)),
    action &&
      button(
        [action.label, h("kbd", { "aria-hidden": true }, "u")],
        (event) => action.run(event).then(dismiss),
        "quiet.toast-action",
        { "aria-keyshortcuts": "u Control+Z" },
      ),
    button(icon("close"), dismiss, "quiet.square", { "aria-label": "Dismiss" }),
  );
  current = { element, action, untilOnline };
  document.getElementById("toasts").append(element);
  const expire = () => (element.matches(":hover, :focus-within") ? setTimeout(expire, PLAIN_MS) : dismiss());
  if (action || !lasting) setTimeout(expire, action ? ACTION_MS : PLAIN_MS);
}

export const pressToastAction = () => current?.element.querySelector(".toast-action")?.click();

/** Called after each load that succeeded. */
export async function dropUntrueToast() {
  const checked = current;
  const isUntrue = checked?.untilOnline || (await checked?.action?.applies?.().catch(() => true)) === false;
  if (isUntrue && checked === current) dismissToast();
}
