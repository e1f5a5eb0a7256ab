// The monitor's allow and block rules.

import { openForm, perform, report } from "../lib/acting.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { sentence, when } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { actions, badge, button, field, input, meta, section, select } from "../lib/ui.js";
import { profileBadge, profileOptions } from "./profiles.js";

const nameOf = ({ effect, app, title }) => [effect, app, title].filter(Boolean).join(" ");

function ruleForm(profiles, { id, effect, app, title, profile } = {}) {
  // A rule names its profile by key, and may outlast it.
  const known = profiles.find(({ name }) => name.toLowerCase() === profile)?.name;
  const options = profileOptions(profile && !known ? [...profiles, { name: profile }] : profiles);
  const content = [
    h(
      "div.columns",
      field("Effect", select({ name: "effect" }, ["block", "allow"], effect)),
      field("Holds", select({ name: "profile" }, options, known ?? profile)),
    ),
    h(
      "div.columns",
      field("App", input("app", { value: app, autofocus: true })),
      field("Words of the title", input("title", { value: title })),
    ),
    h("p.small", "Give either or both. They match whole words, in any case. * is any text, and ? any one character."),
  ];
  openForm(id ? "Edit the rule" : "Add a rule", content, id ? "Save" : "Add rule", async (given) => {
    const done = await post(id ? `/focus/rules/${id}/edit` : "/focus/rules", given);
    report(`Saved the rule to ${nameOf(done.result)}.`, done);
  });
}

function ruleLine(rule, profiles) {
  const { id, effect, app, title, profile, until, literal, overridden_by } = rule;
  const given = { effect, app: app ?? "", title: title ?? "", profile: profile ?? "" };
  // A learned rule would come back as the user's own, and a literal one with wildcards.
  const restore = !(until || literal) && perform(() => post("/focus/rules", given), "Restored.");
  const remove = perform(() => post(`/focus/rules/${id}/remove`), `Removed the rule to ${nameOf(rule)}.`, restore);
  return h(
    "li.line",
    { key: id },
    badge(sentence(effect), effect === "block" ? "red" : "green"),
    h("span", app ? h("bdi", app) : "Any app", title && [" with “", h("bdi", title), "” in its title"]),
    meta(
      overridden_by && badge("Overridden", "amber"),
      profileBadge(profile),
      until && ["Learned, and lapses ", when(until)],
      h("code", id),
    ),
    actions(
      !until && button("Edit", () => ruleForm(profiles, rule), "quiet", { "aria-label": `Edit ${nameOf(rule)}` }),
      button("Remove", remove, "quiet", { "aria-label": `Remove ${nameOf(rule)}` }),
    ),
    overridden_by && h("p.small.remark", `Has no effect: the rule ${overridden_by} blocks these windows.`),
    literal && h("p.small.remark", "Its * or ? is a plain character. Edit and save it to make that a wildcard."),
  );
}

export function focusRulesView({ rules, profiles }) {
  return section(
    "Rules",
    { total: rules.length, action: button([icon("plus"), "Add a rule"], () => ruleForm(profiles)) },
    h("p.small", "A rule settles a window without judging it. Block wins over allow."),
    rules.length > 0 && h("ul.list", rules.map((rule) => ruleLine(rule, profiles))),
  );
}
