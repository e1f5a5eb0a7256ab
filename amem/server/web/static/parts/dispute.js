// A disputed note: its sides, where each came from, and the ways to settle it.

import { perform } from "../lib/acting.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { sentence, when, who } from "../lib/format.js";
import { actions, button, card, meta, text } from "../lib/ui.js";
import { isStillForgotten, noteMeta, noteText, sideOrigin } from "./note.js";

function titleOf(sides, reasons) {
  if (sides.length === 1) return reasons.length ? "Contradicted" : "Restored on one machine, forgotten on another";
  return sides.some((side) => side.forgotten_on)
    ? "Edited on one machine, forgotten on another"
    : "Edited differently on two machines";
}

export function disputeCard({ sides, reasons }) {
  const edits = sides.filter((side) => !side.forgotten_on);
  const isAlone = sides.length === 1;
  async function restoreAll() {
    for (const { id } of edits.length ? edits : sides) await post(`/notes/${id}/restore`);
  }
  const forget = perform(
    () => post(`/notes/${sides[0].id}/forget`, { chain: true }),
    "Forgotten, with every version.",
    perform(restoreAll, "Restored."),
    isStillForgotten(edits[0] ?? sides[0]),
  );
  function side(note) {
    const keep = perform(() => post(`/notes/${note.id}/resolve`), "Kept.");
    const choices = actions(
      (isAlone || !note.forgotten_on) && button(isAlone ? "Keep it" : "Keep this one", keep),
      (isAlone || note.forgotten_on) && button("Forget it", forget, "danger"),
    );
    const origin = h("p", h("strong", sideOrigin(note)));
    return h("div.side", { key: note.id }, origin, noteMeta(note, { status: false }), noteText(note), choices);
  }
  const title = titleOf(sides, reasons);
  const reason = ({ by, at, reason }) => h("div.quote", meta(sentence(who(by)), when(at)), text(reason));
  return card(
    sides[0].id,
    title,
    h("h3", title),
    reasons.map(reason),
    h("div.sides", sides.map(side)),
    !isAlone && edits.length === sides.length && actions(button("Forget the note", forget, "quiet.danger")),
  );
}
