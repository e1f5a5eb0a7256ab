// Routing rules, pins, and what feedback has taught.

import { openForm, perform, report } from "../lib/acting.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { projectName, sentence, when, withCode } from "../lib/format.js";
import { actions, badge, button, facts, field, input, meta, section, select } from "../lib/ui.js";
import { forgetNote } from "./note.js";
import { profileBadge, profileOptions, profilePicker } from "./profiles.js";
import { ROUTES, routeBadge } from "./routes.js";

const setPin = (topic, pinned) => post("/pins", { topic, pinned });

function adder(label, send, said, ...more) {
  const onsubmit = perform(async (form) => {
    const done = await send(Object.fromEntries(new FormData(form)));
    form.reset();
    return done;
  }, said);
  const topic = { name: "topic", required: true, autocomplete: "off", placeholder: "A topic or glob, such as ci.*" };
  return h(
    "form.toolbar",
    { onsubmit },
    h("input", { ...topic, "aria-label": `${label}: topic` }),
    more,
    h("button.button", label),
  );
}

const lineButton = (label, topic, onclick) =>
  button(label, onclick, "quiet", { key: label, "aria-label": `${label} ${topic}` });

function overrideLine({ topic, route, project, profile, wholly }) {
  return h(
    "p.small.remark",
    wholly ? "Has no effect: the rule for " : "In part overridden: the rule for ",
    h("bdi", topic),
    ` sends ${wholly ? "these" : "its"} events to ${route}`,
    project && [" in ", projectName(project)],
    profile && [" during ", h("bdi", profile)],
    ".",
  );
}

const overriddenBadge = (overrides) => overrides.some(({ wholly }) => wholly) && badge("Overridden", "amber");

function line(key, topic, about, buttons, overrides = []) {
  return h("li.line", { key }, h("code", topic), about, actions(buttons), overrides.map(overrideLine));
}

function savedRule({ result: { added, removed } }) {
  if (!added.length) return "You have that rule already.";
  const described = ({ topic, route }) => `${topic} to ${route}`;
  const replaced = removed.length ? `, in place of ${removed.map(described).join(" and ")}` : "";
  return `The rule now sends ${described(added[0])}${replaced}.`;
}

function editRule({ id, topic, route, profile }) {
  const content = [
    field("Topic", input("topic", { value: topic, required: true, autofocus: true })),
    h(
      "div.columns",
      field("Route", select({ name: "route" }, ROUTES, route)),
      field("Focus profile", profilePicker(profile)),
    ),
  ];
  openForm("Edit the rule", content, "Save", async (given) => {
    const done = await post("/rules", { ...given, id });
    report(done.result.added.length ? savedRule(done) : "Nothing changed.", done);
  });
}

function ruleLine(rule) {
  const { id, topic, disputed, overridden_by } = rule;
  const about = meta(
    routeBadge(rule.route),
    disputed && badge("Disputed", "amber"),
    overriddenBadge(overridden_by),
    profileBadge(rule.profile),
    projectName(rule.project),
  );
  const buttons = [
    lineButton("Edit", topic, () => editRule(rule)),
    lineButton("Remove", topic, forgetNote({ id, status: disputed && "disputed" }, `Removed the rule for ${topic}.`)),
  ];
  return line(id, topic, about, buttons, overridden_by);
}

function pinLine({ topic, learned, since, lapses, subtopics, exceptions, overridden_by }) {
  const isNarrow = !(learned || subtopics || topic.endsWith("*"));
  const about = meta(
    overriddenBadge(overridden_by),
    [learned ? "Learned from your feedback " : "Pinned by you ", when(since)],
    lapses && ["lapses ", when(lapses)],
    isNarrow && "without subtopics, until you add it again",
    exceptions.length > 0 && `except ${exceptions.join(", ")}`,
  );
  // Any other pin would come back as a wider one.
  const restore = !(learned || isNarrow || exceptions.length) && perform(() => setPin(topic, true), `Pinned ${topic}.`);
  const unpin = perform(() => setPin(topic, false), `Unpinned ${topic}.`, restore);
  return line(topic, topic, about, lineButton("Unpin", topic, unpin), overridden_by);
}

function exceptionLine({ topic, pin, since, events }) {
  async function takeBack() {
    for (const id of events) await post(`/events/${id}/feedback`, { signal: "should_not_interrupt", given: false });
  }
  const about = meta(topic === pin ? "Your pin was removed" : ["An exception to ", h("bdi", pin)], when(since));
  const restore = perform(takeBack, `Your pin ${pin} holds for ${topic} again.`);
  return line(`${topic} ${pin}`, topic, about, lineButton("Take back", topic, restore));
}

export function rulesView({ policy, pins, profiles, exceptions }) {
  const thresholds = Object.entries(policy.thresholds).map(
    ([scene, value]) => `${sentence(scene)} ${value.toFixed(2)}`,
  );
  return [
    section(
      "Rules",
      { total: policy.rules.length },
      h("p.small", "A rule sends a topic's events one way, without judging them. The most specific one wins."),
      policy.rules.length > 0 && h("ul.list", policy.rules.map(ruleLine)),
      adder(
        "Add rule",
        (given) => post("/rules", given),
        savedRule,
        select({ name: "route", "aria-label": "Route" }, ROUTES, "digest"),
        profiles.length > 1 && select({ name: "profile", "aria-label": "Focus profile" }, profileOptions(profiles)),
      ),
    ),
    section(
      "Pins",
      { total: pins.length },
      h("p.small", "Events of a pinned topic and its subtopics interrupt you, unless a rule or quiet hours apply."),
      pins.length > 0 && h("ul.list", pins.map(pinLine)),
      adder("Add pin", ({ topic }) => setPin(topic, true), "Pinned."),
    ),
    exceptions.length > 0 &&
      section(
        "Unpinned by your feedback",
        { total: exceptions.length },
        h("p.small", "You said that these should not interrupt, so they are judged, and at least kept for the digest."),
        h("ul.list", exceptions.map(exceptionLine)),
      ),
    section(
      "Policy",
      {},
      h(
        "div.panel",
        facts([
          ["Quiet hours", policy.quiet_hours.join(", ") || "None"],
          ["Even then", policy.whitelist.join(", ")],
          ["Thresholds", meta(...thresholds)],
          ["Learned", policy.learned.map((lesson) => h("p", lesson))],
        ]),
      ),
      h("p.small", withCode("`amem policy edit` changes quiet hours and thresholds.")),
    ),
  ];
}
