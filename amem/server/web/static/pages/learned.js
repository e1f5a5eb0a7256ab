import { perform } from "../lib/acting.js";
import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { actions, button, empty, section } from "../lib/ui.js";
import { isDated, listingControls, listingQuery, moreOf, totalLine } from "../parts/listing.js";
import { editCandidate, editNote, learnedSource, noteCard } from "../parts/note.js";

function entry(note) {
  const keep = perform(() => post(`/learned/${note.id}/keep`), "Kept.");
  const restore = perform(() => post(`/notes/${note.id}/restore`), "Restored.");
  // Not the whole chain: a note that amem replaced by mistake should come back.
  const forget = perform(
    () => post(`/notes/${note.id}/forget`, { chain: note.by === "person" && note.status !== "disputed" }),
    "Forgotten. It is not learned again.",
    restore,
  );
  return noteCard(
    note,
    note.learned.quote && h("div.quote", learnedSource(note.learned)),
    actions(
      !note.kept && button("Keep", keep),
      button("Edit", () => (note.status === "unreviewed" ? editCandidate : editNote)(note), "quiet"),
      button("Forget", forget, "quiet.danger"),
    ),
  );
}

const entries = (notes) => h("div.list", notes.map(entry));

export default {
  path: "learned",
  title: "Learned",
  about: "What amem took from your agents' sessions.",
  icon: "bulb",
  key: "l",
  count: "new_learned",
  load: (params) => get("/learned", listingQuery(params)),
  view({ mode, notes, new: totalNew, total }, params) {
    if (!notes.length && !isDated(params))
      return mode === "off"
        ? empty("bulb", "Learning is off", "`amem learn on` turns it on.")
        : empty("bulb", "Nothing learned yet", "`amem learn from PATH` starts from your past sessions.");
    const unseen = notes.filter((note) => note.new);
    const earlier = notes.filter((note) => !note.new);
    const seen = perform(() => post("/learned/seen", { ids: unseen.map(({ id }) => id) }), "Marked as seen.");
    const action = button([icon("check"), "Mark as seen"], seen);
    return [
      h("div.toolbar", listingControls(params)),
      totalLine(notes.length, total, "note"),
      unseen.length > 0 && section("Learned since you looked", { total: totalNew, action }, entries(unseen)),
      earlier.length > 0 && section("Earlier", {}, entries(earlier)),
      moreOf(notes.length, total, params),
    ];
  },
};
