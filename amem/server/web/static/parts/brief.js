// The brief that an agent would get, its budget, and what it leaves out.

import { h } from "../lib/dom.js";
import { number, withCode } from "../lib/format.js";
import { empty, notice, section } from "../lib/ui.js";
import { noteCard } from "./note.js";

const TONES = { Preferences: "green", Notes: "accent", Handoff: "blue", "News on questions": "amber" };
const REASONS = {
  too_long: "Left out: too long for a preference. Shorten it.",
  repeats: "Left out: another note says the same.",
  no_room: "Left out: no room.",
};

const isOfProfile = (name) => name.startsWith("Overriding preferences");

function budgetBar({ sections, budget }) {
  const used = sections.reduce((sum, { bytes }) => sum + bytes, 0);
  const tone = (name) => ({ key: name, "data-tone": TONES[name] ?? (isOfProfile(name) ? "red" : "grey") });
  const part = ({ name, bytes }) => h("span", { ...tone(name), style: { width: `${(100 * bytes) / budget}%` } });
  const entry = ({ name, bytes }) => h("li", tone(name), name, h("b", number(bytes)));
  return h(
    "div.panel.budget",
    h("p", h("strong.figure", number(used)), h("span.muted", ` of ${number(budget)} bytes`)),
    h("div.bar", { "aria-hidden": true }, sections.map(part)),
    h("ul.legend", sections.map(entry)),
  );
}

export function briefView(brief, params) {
  if (!brief.text) return empty("layers", "The brief is empty", "An agent is told nothing here until there is a note.");
  const more = brief.omitted - brief.left_out.length;
  const leftOut = ({ note, reason }) => noteCard(note, h("p.small", REASONS[reason]));
  return [
    brief.off &&
      notice("amber", withCode("amem is off here, so no session is given this. `amem project on` turns it on.")),
    budgetBar(brief),
    section(
      params.intent ? "What an agent gets for this task" : "What a session starts with",
      {},
      h("pre.panel.brief", brief.text),
    ),
    section(
      "Left out",
      { total: brief.omitted },
      brief.omitted ? h("div.list", brief.left_out.map(leftOut)) : h("p.muted", "Nothing: it all fits."),
      more > 0 && h("p.small", `And ${number(more)} more, which rank lower.`),
      brief.omitted > 0 &&
        h("p.small", withCode("Agents can still search for these. `amem config set brief.bytes N` sets the budget.")),
    ),
  ];
}
