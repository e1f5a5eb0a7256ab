// Running actions and reporting the outcome: toasts, and dialogs that keep what was typed.

import { h, patch } from "./dom.js";
import { withCode } from "./format.js";
import { icon } from "./icons.js";
import { refresh } from "./route.js";
import { button, problem } from "./ui.js";

const TOAST_MS = 6000;
const MOST_TOASTS = 3;

/** A toast that offers an action or reports a problem stays until it is dismissed or pushed out. */
export function toast(message, { tone, action, lasting = Boolean(tone || action) } = {}) {
  const shelf = document.getElementById("toasts");
  const dismiss = () => element.remove();
  const element = h(
    "div.toast",
    { "data-tone": tone },
    h("p", withCode(message)),
    action && button(action.label, (event) => action.run(event).then(dismiss), "quiet"),
    button(icon("close"), dismiss, "quiet.square", { "aria-label": "Dismiss" }),
  );
  shelf.append(element);
  if (shelf.children.length > MOST_TOASTS) shelf.firstChild.remove();
  if (!lasting) setTimeout(dismiss, TOAST_MS);
}

export const complain = (failure) => toast(`${failure.message} ${failure.hint ?? ""}`, { tone: "red" });

export function report(message, done, action) {
  const notices = done?.notices ?? [];
  toast([message, ...notices].join(" "), { action, tone: notices.length ? "amber" : undefined });
}

/** The second half of a double click, or a held Enter, would land on whatever the first has put in that place. */
export function ignoreRepeats() {
  function ignore(event) {
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && ignore(event), true);
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && !event.target.matches("textarea") && ignore(event),
    true,
  );
}

/** Runs `work` unless the element is still busy with an earlier run. It is not disabled, which would drop the focus. */
async function once(element, work) {
  if (element.hasAttribute("data-busy")) return;
  element.toggleAttribute("data-busy", true);
  try {
    await work();
  } finally {
    element.removeAttribute("data-busy");
  }
}

/** Redraws after the user's own action. If that took their card away, they move on to the next. */
async function redraw() {
  const cards = () => [...document.querySelectorAll("main .card")];
  const index = cards().findIndex((card) => card.contains(document.activeElement));
  await refresh();
  if (document.activeElement !== document.body) return;
  (cards()[Math.min(index, cards().length - 1)] ?? document.querySelector("h1"))?.focus({ preventScroll: index < 0 });
}

/** An event handler. `message` may be a function of the answer, and `undo` is another `perform`. */
export function perform(work, message, undo) {
  return (event) => {
    event.preventDefault();
    const control = event.currentTarget;
    return once(control.closest(".card") ?? control, async () => {
      try {
        const done = await work(control);
        control.closest("dialog")?.close();
        report(typeof message === "function" ? message(done) : message, done, undo && { label: "Undo", run: undo });
      } catch (failure) {
        const dialog = control.closest("dialog");
        if (dialog) patch(dialog.querySelector(".problems"), [problem(failure)]);
        else complain(failure);
      }
      await redraw();
    });
  };
}

/** A modal dialog. It is outside the page, so live updates never touch it. */
export function openDialog(title, content, footer, { onsubmit, style = "" } = {}) {
  const close = button(icon("close"), () => dialog.close(), "quiet.square", { "aria-label": "Close" });
  const body = h("div.dialog-body", { tabindex: 0 }, content);
  const form = h(
    "form",
    { onsubmit },
    h("div.dialog-head", h("h2", title), close),
    body,
    h("div.problems"),
    h("div.dialog-foot", footer),
  );
  const dialog = h(`dialog${style}`, { "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * A dialog whose fields go to `submit`. On a failure it stays open and says why. `submit` may return
 * `{ stay: true }` to keep it open for a further step.
 */
export function openForm(title, content, submitLabel, submit) {
  async function send(form) {
    const fields = Object.fromEntries(new FormData(form));
    const problems = form.querySelector(".problems");
    try {
      const outcome = await submit({ ...fields, allow_secret: "allow_secret" in fields }, form);
      problems.replaceChildren();
      if (outcome?.stay) return;
      dialog.close();
      await redraw();
    } catch (failure) {
      const override = h(
        "label.check",
        h("input", { type: "checkbox", name: "allow_secret" }),
        "It is no secret: store it",
      );
      if (failure.code === "secret") failure.hint = "Take it out, or confirm below.";
      problems.replaceChildren(problem(failure), ...(failure.code === "secret" ? [override] : []));
    }
  }
  const onsubmit = (event) => {
    event.preventDefault();
    once(event.target, () => send(event.target));
  };
  const confirm = h("button.button.primary", { type: "submit" }, submitLabel);
  const dialog = openDialog(title, content, [button("Cancel", () => dialog.close()), confirm], { onsubmit });
  dialog.onkeydown = (event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) ? confirm.click() : undefined;
  const first = dialog.querySelector("[autofocus]") ?? confirm;
  first.focus();
  if (first.matches("textarea")) first.selectionStart = first.value.length;
  else first.select?.(); // so that typing replaces a default
  return dialog;
}
