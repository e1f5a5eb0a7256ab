import { perform } from "../lib/acting.js";
import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, sentence, when, withCode } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import {
  actions,
  badge,
  button,
  card,
  empty,
  facts,
  filter,
  limitOf,
  meta,
  notice,
  section,
  showMore,
  tabs,
  text,
} from "../lib/ui.js";
import { ROUTES, routeBadge, routesChart } from "../parts/routes.js";
import { rulesView } from "../parts/rules.js";

const VIEWS = { activity: "Events", digest: "Digest", rules: "Rules and pins" };
const viewOf = (params) => (Object.hasOwn(VIEWS, params.view) ? params.view : "activity");

function feedback(event) {
  const didInterrupt = event.route === "interrupt" || event.shadow;
  const labels = {
    acted: "Useful",
    ...(didInterrupt ? { should_not_interrupt: "Should not interrupt" } : { should_interrupt: "Should interrupt" }),
    muted: "Mute topic",
  };
  const said = ({ signal, topic, pinned }) =>
    signal === "muted"
      ? `Muted ${topic}. Remove its rule to take that back.`
      : `Noted.${pinned ? ` ${topic} is pinned.` : ""}`;
  function choice([signal, label]) {
    const isGiven = event.feedback?.includes(signal);
    const give = perform(() => post("/feedback", { id: event.id, signal }), said);
    return button([isGiven && icon("check"), label], give, "chip", { key: signal, "aria-pressed": isGiven });
  }
  return actions(Object.entries(labels).map(choice));
}

function why(event) {
  const scores = Object.entries(event.scores ?? {}).map(([name, value]) => `${name} ${value.toFixed(2)}`);
  const body = facts([
    ["Detail", event.detail && text(event.detail)],
    ...event.steps.map(({ check, result }) => [sentence(check), result]),
    ["Scores", scores.length > 0 && meta(...scores)],
    ["Scene", `${sentence(event.scene)}, which interrupts at ${event.threshold.toFixed(2)}`],
    ["Judge", event.judge],
    ["Id", h("code", event.id)],
  ]);
  return h("details", h("summary", `Why: ${event.reason}`), body);
}

function eventCard(event) {
  return card(
    event.id,
    event.summary,
    meta(
      routeBadge(event.route),
      event.shadow && badge("Would have interrupted", "amber"),
      event.topic && h("code", event.topic),
      event.source,
      when(event.at),
      event.repeats > 0 && `repeated ${count(event.repeats, "time")}`,
    ),
    text(event.question ?? event.summary, "h3"),
    event.steps && why(event),
    feedback(event),
  );
}

function sceneLine({ scene, until, threshold, shadow_until }, { channels }) {
  const reach = channels.length
    ? ["Reaches you by ", h("strong", channels.join(", "))]
    : withCode("No channel yet: `amem connect desktop`");
  const shadow = shadow_until && ["Shadow mode ends ", when(shadow_until)];
  return meta(
    ["Scene: ", h("strong", sentence(scene))],
    until && ["ends ", when(until)],
    `Interrupts at a score of ${threshold.toFixed(2)}`,
    shadow,
    reach,
  );
}

function undelivered({ waiting, outbox }) {
  const said = ({ result }) => (result.waiting ? "Trying again." : "Delivered.");
  const action = button(
    "Retry now",
    perform(() => post("/outbox/retry"), said),
  );
  const message = ({ id, at, summary, topic, failures, error, next_attempt }) =>
    card(
      id,
      summary,
      meta(
        badge(failures ? `Failed ${count(failures, "time")}` : "Sending", "amber"),
        h("code", topic),
        when(at),
        next_attempt && ["next try ", when(next_attempt)],
      ),
      text(summary, "h3"),
      error && h("p.small", error),
    );
  return waiting > 0 && section("Not delivered yet", { total: waiting, action }, h("div.list", outbox.map(message)));
}

function activityView({ events, days, scene, delivery, troubles }, params) {
  const hasAny = events.length > 0 || params.route;
  const action = filter("route", "Route", [["", "Any route"], ...ROUTES], params);
  const listed = events.length ? h("div.list", events.map(eventCard)) : h("p.muted", "No event took that route.");
  return [
    troubles.map((trouble) => notice("amber", withCode(trouble))),
    sceneLine(scene, delivery),
    undelivered(delivery),
    hasAny
      ? [routesChart(days), section("Events", { action }, listed, showMore(events.length, params))]
      : empty(
          "bell",
          "No events yet",
          'Send one with `amem push "Deploy failed"`, and see here where it went and why.',
        ),
  ];
}

function digestView(topics, params) {
  if (!topics.length)
    return empty("check", "The digest is empty", "Events that were worth keeping gather here until you read them.");
  const total = topics.reduce((sum, { events }) => sum + events.length, 0);
  const newest = topics.map(({ events }) => events.at(-1).id);
  const isAll = total < limitOf(params);
  const markRead = perform(() => post("/digest/read", { ids: newest }), "Marked as read.");
  const read = button([icon("check"), isAll ? "Mark as read" : "Mark these and all older as read"], markRead);
  const about = `${isAll ? "" : "The newest "}${count(total, "event")} since the last digest, by topic.`;
  const topicSection = ({ topic, events }) =>
    section(topic, { total: events.length }, h("div.list", events.toReversed().map(eventCard)));
  return [h("div.card-foot", h("p.muted", about), read), topics.map(topicSection), showMore(total, params)];
}

export default {
  path: "attention",
  title: "Attention",
  about: "What reached you, what did not, and why.",
  icon: "bell",
  key: "a",
  load: (params) => get(`/${viewOf(params)}`, { route: params.route, limit: limitOf(params) }),
  view(data, params) {
    const view = viewOf(params);
    return [tabs(VIEWS, view), { activity: activityView, digest: digestView, rules: rulesView }[view](data, params)];
  },
};
