// Changing direction: choose, preview what it takes back, apply, undo.

import { openForm, perform, report } from "../lib/acting.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, notice, text } from "../lib/ui.js";

export const undoChange = (decision) => perform(() => post(`/decisions/${decision.id}/undo`), "Undone.");

function preview({ result: change, notices }) {
  const commits = (action) =>
    change.commits
      .filter((commit) => commit.action === action)
      .map(({ id, subject }) => [h("code", id.slice(0, 8)), ` ${subject}`]);
  const effects = [
    ["Forgets these notes", change.notes.map((note) => note.text)],
    ["Cancels these tasks", change.tasks.map((task) => `${task.title} (${task.status})`)],
    ["Asks these again", change.checkpoints.map((each) => each.question)],
    ["Adds tasks to revert these commits", commits("revert")],
    ["Adds a task to check these commits", commits("check")],
  ].filter(([, items]) => items.length);
  return [
    h("h3", "If you apply this"),
    h("p", "The choice becomes ", text(change.choice, "strong"), "."),
    effects.map(([title, items]) =>
      h(
        "div.quote",
        h("p.small", title),
        h(
          "ul",
          items.map((item) => text(item, "li")),
        ),
      ),
    ),
    !effects.length && h("p", "Nothing is taken back."),
    notices.map((line) => notice("amber", line)),
    h(
      "p.small",
      change.replan.length > 0 && `Told to plan again: ${change.replan.join(", ")}. `,
      "Git is never rewritten. You can undo it for ten minutes.",
    ),
  ];
}

export function changeDirection(decision) {
  let previewed = null;
  const shown = h("div.preview", { role: "status" });
  const other = decision.options.find((option) => option !== decision.choice) ?? decision.choice;
  const radio = (option) =>
    h(
      "label.check",
      h("input", {
        type: "radio",
        name: "option",
        value: option,
        checked: option === other,
        autofocus: option === other,
      }),
      text([option, option === decision.choice && h("span.muted", " (as it stands)")], "span"),
    );
  const content = [
    text(decision.question),
    h("fieldset", h("legend", "Choice"), [...new Set([...decision.options, decision.choice])].map(radio)),
    field("Or a choice of your own", h("input", { name: "own", autocomplete: "off" })),
    field("Direction for the agents", h("textarea", { name: "say", rows: 2 }), "optional"),
    shown,
  ];
  function show(done, asked) {
    previewed = done && { asked, id: done.result.preview };
    shown.replaceChildren(...(done ? [h("div.panel", preview(done))] : []));
    dialog.querySelector("[type=submit]").textContent = done ? "Apply" : "Preview";
    if (done) shown.scrollIntoView({ block: "nearest" });
  }
  const dialog = openForm("Change direction", content, "Preview", async ({ option, own, say, allow_secret }) => {
    const wanted = { choice: own.trim() || option, say: say.trim() || null };
    const change = (more) => post(`/decisions/${decision.id}/change`, { ...wanted, ...more });
    if (previewed?.asked !== JSON.stringify(wanted)) {
      show(await change(), JSON.stringify(wanted));
      return { stay: true };
    }
    try {
      report("Changed.", await change({ apply: previewed.id, allow_secret }), {
        label: "Undo",
        run: undoChange(decision),
      });
    } catch (failure) {
      if (["stale_preview", "already_changed"].includes(failure.code)) {
        show(null);
        failure.hint = "Preview it again.";
      }
      throw failure;
    }
  });
  dialog.querySelector(".dialog-body").addEventListener("input", () => show(null));
}
