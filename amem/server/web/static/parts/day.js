// The monitor's day: drawn with a lane for each verdict, and listed with the reasons.

import { h } from "../lib/dom.js";
import { count, dayName, duration, sentence, timeOfDay, withCode } from "../lib/format.js";
import { badge, card, filter, meta, section, showMore, text } from "../lib/ui.js";

const TONES = { focused: "green", tolerated: "blue", distracted: "red", unclear: "amber", skipped: "grey" };
const LANES = Object.keys(TONES);
const HALF_HOUR_MS = 1_800_000;
const MOST_STEPS = 4;

export const verdictBadge = (verdict) => badge(sentence(verdict ?? "skipped"), TONES[verdict ?? "skipped"]);

/** Half hours of the local clock, evenly spaced, from before the first mark to after the last. */
function ticksAround(marks) {
  const start = new Date(Math.min(...marks.map(({ since }) => Date.parse(since))));
  const first = start.setMinutes(start.getMinutes() < 30 ? 0 : 30, 0, 0);
  const halves = Math.max(1, (Math.max(...marks.map(({ until }) => Date.parse(until))) - first) / HALF_HOUR_MS);
  const step = Math.ceil(halves / MOST_STEPS);
  return Array.from({ length: Math.ceil(halves / step) + 1 }, (_, index) => first + index * step * HALF_HOUR_MS);
}

function drawing({ marks, report }) {
  const ticks = ticksAround(marks);
  const share = (ms) => `${(100 * ms) / (ticks.at(-1) - ticks[0])}%`;
  const mark = ({ since, until }) =>
    h("span", {
      title: `${timeOfDay(since)} to ${timeOfDay(until)}`,
      style: { left: share(Date.parse(since) - ticks[0]), width: share(Date.parse(until) - Date.parse(since)) },
    });
  const lane = (name) =>
    h(
      "li.lane",
      { key: name, "data-tone": TONES[name] },
      h("p", sentence(name), " ", h("b", duration(report.seconds[name]))),
      h("div.track", { "aria-hidden": true }, marks.filter(({ lane }) => lane === name).map(mark)),
    );
  const focused = report.focused_share !== null && [
    h("strong.figure", `${Math.round(100 * report.focused_share)}%`),
    h("span.muted", " focused rather than distracted"),
  ];
  return h(
    "div.panel.chart",
    h("header", h("p", focused), h("p.small", count(report.nudges, "nudge"))),
    h("ul.lanes", { "aria-label": "Time by verdict" }, LANES.map(lane)),
    h(
      "div.ticks",
      { "aria-hidden": true },
      ticks.map((tick) => h("span", timeOfDay(tick))),
    ),
  );
}

function stretchCard({ since, seconds, profile, app, title, verdict, reason, nudge }) {
  return card(
    since,
    `${timeOfDay(since)}, ${verdict ?? "skipped"}`,
    meta(
      verdictBadge(verdict),
      h("time", { datetime: since }, timeOfDay(since)),
      duration(seconds),
      app && title && text(app, "span"),
      text(profile, "span"),
    ),
    app && text(title || app, "h3"),
    h("p.small", "Why: ", text(reason, "span")),
    nudge && h("div.quote", h("p.small", verdict === "distracted" ? "Nudged" : "Asked"), text(nudge)),
  );
}

export function dayView(data, params) {
  const { report, days, marks, stretches } = data;
  const nameOf = (day) => dayName(`${day}T12:00`);
  // Today has no value, so that a page left open follows the date.
  const options = [...new Set([...days, report.day])].map((day) => [day === days[0] ? "" : day, nameOf(day)]);
  const action = filter("day", "Day", options, { day: params.day && report.day });
  const nothing = "Nothing was recorded. The monitor is off unless `amem focus watch` runs, and keeps 7 days.";
  const verdicts = filter("verdict", "Verdict", [["", "Any verdict"], ...LANES], params);
  const listed = stretches ? h("div.list", report.timeline.map(stretchCard)) : h("p.muted", "None had that verdict.");
  const more = stretches > report.timeline.length && showMore(report.timeline.length, params);
  return [
    section("Timeline", { action }, marks.length ? drawing(data) : h("p.muted", withCode(nothing))),
    marks.length > 0 && section("Windows, newest first", { total: stretches, action: verdicts }, listed, more),
  ];
}
