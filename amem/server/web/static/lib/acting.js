// Running actions and reporting the outcome: toasts, and dialogs that keep what was typed.

import { h, patch } from "./dom.js";
import { icon } from "./icons.js";
import { refresh } from "./route.js";
import { settle } from "./settling.js";
import { toast } from "./toasts.js";
import { button, problem } from "./ui.js";

export { toast };

export function complain({ code, message, hint }) {
  toast(`${message} ${hint ?? ""}`, { tone: "red", untilOnline: code === "offline" });
}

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
  const next = cards()[Math.min(index, cards().length - 1)];
  if (next) settle(next);
  (next ?? document.querySelector("h1"))?.focus({ preventScroll: index < 0 });
}

/** The words of the card or sheet that a control belongs to. */
const subjectOf = (control) => control.closest(".card, dialog")?.querySelector(".text")?.textContent.slice(0, 200);

/**
 * An event handler. `message` may be a function of the answer, and `undo` is another `perform`. The offer to undo is
 * withdrawn once `applies()` resolves to false.
 */
export function perform(work, message, undo, applies) {
  return (event) => {
    event.preventDefault();
    const control = event.currentTarget;
    return once(control.closest(".card") ?? control, async () => {
      const action = undo && { label: "Undo", run: undo, subject: subjectOf(control), applies };
      try {
        const done = await work(control);
        control.closest("dialog")?.close();
        report(typeof message === "function" ? message(done) : message, done, action);
      } catch (failure) {
        const dialog = control.closest("dialog");
        if (dialog) patch(dialog.querySelector(".problems"), [problem(failure)]);
        else complain(failure);
      }
      await redraw();
    });
  };
}

/** Whether closing the dialog would lose words that the user has typed. */
export const hasTyping = (dialog) =>
  [...dialog.querySelectorAll("textarea, input")].some((each) => each.value.trim() && each.value !== each.defaultValue);

/** Escape is easily pressed by mistake, so it only ever asks. Pressed again, it goes back to the form. */
function closeOrAsk(dialog) {
  if (!hasTyping(dialog)) return dialog.close();
  const asked = dialog.querySelector(".discard");
  if (asked) return asked.querySelector("button").click();
  const before = document.activeElement;
  function goBack() {
    question.remove();
    before.focus();
  }
  const question = h(
    "div.dialog-foot.discard",
    { role: "alert" },
    h("strong", "Discard what you typed?"),
    button("Keep editing", goBack),
    button("Discard", () => dialog.close(), "danger"),
  );
  dialog.querySelector("form").append(question);
  question.querySelector("button").focus();
}

addEventListener("beforeunload", (event) => {
  if ([...document.querySelectorAll("dialog")].some(hasTyping)) event.preventDefault();
});

/** A modal dialog. It is outside the page, so live updates never touch it. */
export function openDialog(title, content, footer, { onsubmit, style = "" } = {}) {
  const close = button(icon("close"), () => closeOrAsk(dialog), "quiet.square", { "aria-label": "Close" });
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
  function leave(event) {
    event.preventDefault();
    if (!event.repeat) closeOrAsk(dialog);
  }
  // The key is taken as well, since a browser does not let a second `cancel` in a row be refused.
  dialog.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && leave(event));
  dialog.addEventListener("cancel", leave);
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

/** A second step that no repeated key or click can take: the focus starts on Cancel, and the buttons settle first. */
export function openConfirmation(title, content, submitLabel, submit) {
  const dialog = openForm(title, content, submitLabel, submit);
  dialog.querySelector("[type=submit]").classList.replace("primary", "danger");
  dialog.querySelector(".dialog-foot button").focus();
  settle(dialog);
  return dialog;
}
