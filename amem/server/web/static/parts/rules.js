// Routing rules, pins, and what feedback has taught.

import { perform } from "../lib/acting.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { projectName, sentence, when, withCode } from "../lib/format.js";
import { badge, button, facts, meta, section, select } from "../lib/ui.js";
import { forgetNote } from "./note.js";
import { profileBadge, profileOptions } from "./profiles.js";
import { ROUTES, routeBadge } from "./routes.js";

const setPin = (topic, pinned) => post("/pins", { topic, pinned });

function adder(label, send, ...more) {
  const onsubmit = perform(async (form) => {
    const done = await send(Object.fromEntries(new FormData(form)));
    form.reset();
    return done;
  }, "Added.");
  const topic = { name: "topic", required: true, autocomplete: "off", placeholder: "A topic or glob, such as ci.*" };
  return h(
    "form.toolbar",
    { onsubmit },
    h("input", { ...topic, "aria-label": `${label}: topic` }),
    more,
    h("button.button", label),
  );
}

function line(key, topic, about, label, onclick) {
  return h(
    "li.line",
    { key },
    h("code", topic),
    about,
    button(label, onclick, "quiet", { "aria-label": `${label} ${topic}` }),
  );
}

function ruleLine(rule) {
  const about = meta(
    routeBadge(rule.route),
    rule.disputed && badge("Disputed", "amber"),
    profileBadge(rule.profile),
    projectName(rule.project),
  );
  return line(
    rule.id,
    rule.topic,
    about,
    "Remove",
    forgetNote({ id: rule.id, status: rule.disputed && "disputed" }, "Removed."),
  );
}

function pinLine({ topic, learned, since, lapses }) {
  const about = meta(
    [learned ? "Learned from your feedback " : "Pinned by you ", when(since)],
    lapses && ["lapses ", when(lapses)],
  );
  return line(
    topic,
    topic,
    about,
    "Unpin",
    perform(() => setPin(topic, false), "Unpinned."),
  );
}

export function rulesView({ policy, pins, profiles }) {
  const addRule = ({ topic, route, profile }) =>
    post("/notes", { text: `Route ${topic} to ${route}`, kind: "preference", topic, route, profile });
  const thresholds = Object.entries(policy.thresholds).map(
    ([scene, value]) => `${sentence(scene)} ${value.toFixed(2)}`,
  );
  return [
    section(
      "Rules",
      { total: policy.rules.length },
      h("p.small", "A rule sends a topic's events one way, without judging them."),
      policy.rules.length > 0 && h("ul.list", policy.rules.map(ruleLine)),
      adder(
        "Add rule",
        addRule,
        select({ name: "route", "aria-label": "Route" }, ROUTES, "digest"),
        profiles.length > 1 && select({ name: "profile", "aria-label": "Focus profile" }, profileOptions(profiles)),
      ),
    ),
    section(
      "Pins",
      { total: pins.length },
      h("p.small", "Events of a pinned topic interrupt you without being judged."),
      pins.length > 0 && h("ul.list", pins.map(pinLine)),
      adder("Add pin", ({ topic }) => setPin(topic, true)),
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
