// Changing direction: choose, preview what it takes back, apply, undo.

import { openForm, perform, report } from "../lib/acting.js";
import { Failure, get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { field, notice, text } from "../lib/ui.js";

/** `change` is the id of the preview that was applied, so that a later change is never undone in its place. */
export const undoChange = (decision, change) =>
  perform(() => post(`/decisions/${decision.id}/undo`, { change }), "Undone.");

export const directions = (given, title = given.length > 1 ? "Your directions" : "Your direction") =>
  given.length > 0 &&
  h(
    "div.quote",
    h("p.small", title),
    given.map((each) => text(each)),
  );

function preview({ result: change, notices }) {
  const commits = (action) =>
    change.commits
      .filter((commit) => commit.action === action)
      .map(({ id, subject }) => [h("code", id.slice(0, 8)), ` ${subject}`]);
  const effects = [
    ["Withdraws these directions, which came with the old choice", change.withdrawn_directions],
    ["Forgets these notes", change.notes.map((note) => note.text)],
    ["Cancels these tasks", change.tasks.map((task) => `${task.title} (${task.status})`)],
    ["Asks these again", change.checkpoints.map((each) => each.question)],
    ["Adds tasks to revert these commits", commits("revert")],
    ["Adds a task to check these commits", commits("check")],
  ].filter(([, items]) => items.length);
  return [
    h("h3", "If you apply this"),
    h("p", `The choice ${change.choice === change.checkpoint.choice ? "stays" : "becomes"} `, text(change.choice, "strong"), "."),
    directions(change.directions, "Agents are told"),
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
  const radio = (option) =>
    h(
      "label.check",
      h("input", {
        type: "radio",
        name: "option",
        value: option,
        checked: option === decision.choice,
        autofocus: option === decision.choice,
      }),
      text([option, option === decision.choice && h("span.muted", " (as it stands)")], "span"),
    );
  const content = [
    text(decision.question),
    h("fieldset", h("legend", "Choice"), [...new Set([...decision.options, decision.choice])].map(radio)),
    field("Or a choice of your own", h("input", { name: "own", autocomplete: "off" })),
    directions(decision.directions, "Your directions so far"),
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
    const chosen = own.trim() || option;
    // With no choice named, a direction cannot take back a change that was made since this dialog opened.
    const wanted = { choice: chosen === decision.choice ? null : chosen, say: say.trim() || null, by_number: false };
    if (!wanted.choice && !wanted.say) {
      throw new Failure({ message: "Nothing would change.", hint: "Pick another choice, or add a direction." });
    }
    const change = (more) => post(`/decisions/${decision.id}/change`, { ...wanted, ...more });
    if (previewed?.asked !== JSON.stringify(wanted)) {
      show(await change(), JSON.stringify(wanted));
      return { stay: true };
    }
    try {
      const { id } = previewed;
      const done = await change({ apply: id, allow_secret });
      report(wanted.choice ? `Changed to “${done.result.choice}”.` : "Added your direction.", done, {
        label: "Undo",
        run: undoChange(decision, id),
        subject: decision.question,
        applies: async () => (await get(`/decisions/${decision.id}`)).undo_change === id,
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
