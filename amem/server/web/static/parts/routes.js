// Routes: their colours, and the chart of them by day.

import { h } from "../lib/dom.js";
import { count, number, sentence } from "../lib/format.js";
import { badge } from "../lib/ui.js";

const TONES = { interrupt: "red", digest: "accent", dispatch: "amber", curate: "green", drop: "grey" };
export const ROUTES = Object.keys(TONES);
export const routeBadge = (route) => badge(sentence(route), TONES[route]);

const sum = (values) => values.reduce((total, value) => total + value, 0);
const totalOf = ({ counts }) => sum(Object.values(counts));
const dateOf = ({ day }, options) => new Date(`${day}T12:00`).toLocaleDateString("en", options);
const dayLabel = (day) => dateOf(day, { month: "short", day: "numeric" });

function table(days) {
  const row = (day) =>
    h(
      "tr",
      h("th", { scope: "row" }, dayLabel(day)),
      ROUTES.map((route) => h("td", number(day.counts[route]))),
    );
  const head = h(
    "tr",
    ["Day", ...ROUTES].map((name) => h("th", { scope: "col" }, sentence(name))),
  );
  const scroller = { tabindex: 0, role: "group", "aria-label": "Routes by day" };
  return h(
    "details",
    h("summary", "Show as a table"),
    h("div.scroller", scroller, h("table", h("thead", head), h("tbody", days.map(row)))),
  );
}

export function routesChart(days) {
  const tallest = Math.max(1, ...days.map(totalOf));
  const total = count(sum(days.map(totalOf)), "event");
  function column(day) {
    const used = ROUTES.filter((route) => day.counts[route]);
    const piece = (route) =>
      h("span", { key: route, "data-tone": TONES[route], style: { flexGrow: day.counts[route] } });
    const title = `${dayLabel(day)}: ${used.map((route) => `${day.counts[route]} ${route}`).join(", ") || "no events"}`;
    const stack = h("div.stack", { style: { height: `${(85 * totalOf(day)) / tallest}%` } }, used.map(piece));
    return h(
      "div.day",
      { key: day.day, title },
      h("div.plot", stack, totalOf(day) > 0 && h("b", number(totalOf(day)))),
      h("span", dateOf(day, { day: "numeric" })),
    );
  }
  const entry = (route) =>
    h(
      "li",
      { "data-tone": TONES[route] },
      sentence(route),
      h("b", number(sum(days.map(({ counts }) => counts[route])))),
    );
  return h(
    "section.panel.chart",
    h("header", h("h2", "Routes by day"), h("p.small", `${total}, ${dayLabel(days[0])} to ${dayLabel(days.at(-1))}`)),
    h(
      "div.days",
      { role: "img", "aria-label": `A chart of ${total}. The table below has its numbers.` },
      days.map(column),
    ),
    h("ul.legend", ROUTES.map(entry)),
    table(days),
  );
}
