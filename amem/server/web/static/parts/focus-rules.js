// The monitor's allow and block rules.

import { openForm, perform, report } from "../lib/acting.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { sentence, when } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { badge, button, field, input, meta, section, select } from "../lib/ui.js";
import { profileBadge, profileOptions } from "./profiles.js";

function addRule(profiles) {
  const content = [
    h(
      "div.columns",
      field("Effect", select({ name: "effect" }, ["block", "allow"])),
      field("Holds", select({ name: "profile" }, profileOptions(profiles))),
    ),
    h("div.columns", field("App", input("app", { autofocus: true })), field("Words of the title", input("title"))),
    h("p.small", "Give either or both. They match as whole words, in any case."),
  ];
  openForm("Add a rule", content, "Add rule", async (given) => report("Added.", await post("/focus/rules", given)));
}

function ruleLine(rule) {
  const { id, effect, app, title, profile, until } = rule;
  const given = { effect, app: app ?? "", title: title ?? "", profile: profile ?? "" };
  // A learned rule would come back as the user's own, and for good.
  const restore = !until && perform(() => post("/focus/rules", given), "Restored.");
  const remove = perform(() => post(`/focus/rules/${id}/remove`), "Removed.", restore);
  return h(
    "li.line",
    { key: id },
    badge(sentence(effect), effect === "block" ? "red" : "green"),
    h("span", app ? h("bdi", app) : "Any app", title && [" with “", h("bdi", title), "” in its title"]),
    meta(profileBadge(profile), until && ["Learned, and lapses ", when(until)], h("code", id)),
    button("Remove", remove, "quiet", { "aria-label": ["Remove", effect, app, title].filter(Boolean).join(" ") }),
  );
}

export function focusRulesView({ rules, profiles }) {
  return section(
    "Rules",
    { total: rules.length, action: button([icon("plus"), "Add a rule"], () => addRule(profiles)) },
    h("p.small", "A rule settles a window without judging it. Block wins over allow."),
    rules.length > 0 && h("ul.list", rules.map(ruleLine)),
  );
}
