import { perform } from "../lib/acting.js";
import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { dayName, projectName, sentence, when, who } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { link } from "../lib/route.js";
import { actions, badge, button, card, empty, meta, section, text } from "../lib/ui.js";
import { changeDirection, directions, undoChange } from "../parts/change.js";
import { isDated, listingControls, listingQuery, moreOf, totalLine } from "../parts/listing.js";

const TONES = { decided: "grey", answered: "green", changed: "blue", asked: "amber", disputed: "amber" };

function history({ history }) {
  const step = ({ action, by, at, choice, say }) =>
    h(
      "li",
      meta(`${sentence(action)} by ${who(by)}`, when(at)),
      choice && text(choice),
      say && say !== choice && h("div.quote", text(say)),
    );
  return history.length > 1 && h("details", h("summary", "History"), h("ol.rows", history.map(step)));
}

function entry(decision) {
  const isWaiting = decision.choice === null;
  const status = decision.status === "asked" ? "Waiting" : sentence(decision.status);
  const others = decision.options.filter((option) => option !== decision.choice);
  const element = card(
    decision.id,
    decision.question,
    meta(
      badge(isWaiting ? status : `${status} by ${who(decision.by)}`, decision.new ? "accent" : TONES[decision.status]),
      projectName(decision.project),
      when(decision.at),
      h("code", decision.id),
    ),
    text(decision.question, "h3"),
    !isWaiting &&
      h(
        "p.choice",
        icon("check"),
        text(
          [decision.choice, others.length > 0 && h("span.muted", ` rather than “${others.join("” or “")}”`)],
          "span",
        ),
      ),
    directions(decision.directions),
    decision.why && decision.choice === decision.recommend && h("div.muted", text(decision.why)),
    history(decision),
    actions(
      isWaiting
        ? h("a.button", { href: link("needs-you", { question: decision.id }) }, "Answer it")
        : button("Change direction", () => changeDirection(decision)),
      decision.undo_until && button("Undo the change", undoChange(decision, decision.undo_change), "quiet"),
      decision.undo_until && h("span.small", "ends ", when(decision.undo_until)),
    ),
  );
  return h("li", { key: decision.id, "data-tone": decision.new ? "accent" : TONES[decision.status] }, element);
}

const timeline = (decisions) => h("ol.timeline", decisions.map(entry));

export default {
  path: "decisions",
  title: "Decisions",
  about: "What was decided, by whom, and the way back.",
  icon: "fork",
  key: "d",
  count: "new_decisions",
  load: (params) => Promise.all([true, false].map((only) => get("/decisions", { new: only, ...listingQuery(params) }))),
  view([unseen, all], params) {
    if (!all.length && !isDated(params))
      return empty("fork", "No decisions yet", "When an agent runs `amem decide` or `amem ask`, it appears here.");
    const seen = perform(() => post("/decisions/seen", { ids: unseen.map(({ id }) => id) }), "Marked as seen.");
    const action = button([icon("check"), "Mark as seen"], seen);
    const direction = params.order === "oldest" ? -1 : 1;
    const earlier = all.filter((decision) => !decision.new).toSorted((a, b) => direction * b.at.localeCompare(a.at));
    return [
      h("div.toolbar", listingControls(params)),
      totalLine(all.length, all.total, "question"),
      unseen.length > 0 && section("Decided since you looked", { total: unseen.total, action }, timeline(unseen)),
      [...Map.groupBy(earlier, ({ at }) => dayName(at))].map(([day, decisions]) =>
        section(day, {}, timeline(decisions)),
      ),
      moreOf(all.length, all.total, params),
    ];
  },
};
