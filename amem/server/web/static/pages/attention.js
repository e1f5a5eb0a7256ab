import { perform } from "../lib/acting.js";
import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, projectName, sentence, when, withCode } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { link } from "../lib/route.js";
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
import { isDated, listingControls, listingQuery, moreOf, totalLine } from "../parts/listing.js";
import { ROUTES, routeBadge, routesChart } from "../parts/routes.js";
import { rulesView } from "../parts/rules.js";

const VIEWS = { activity: "Events", digest: "Digest", rules: "Rules and pins" };
const SOURCES = { activity: "/activity", digest: "/digest/overview", rules: "/rules" };
const viewOf = (params) => (Object.hasOwn(VIEWS, params.view) ? params.view : "activity");

function feedback(event) {
  const didInterrupt = event.route === "interrupt" || event.shadow;
  const labels = {
    acted: "Useful",
    ...(didInterrupt ? { should_not_interrupt: "Should not interrupt" } : { should_interrupt: "Should interrupt" }),
    muted: "Mute topic",
  };
  function choice([signal, label]) {
    const isGiven = event.feedback.includes(signal) && (signal !== "muted" || event.muted);
    const send = (given) => () => post(`/events/${event.id}/feedback`, { signal, given });
    const said = ({ result: { topic, effects, taken_back } }) =>
      [`${taken_back ? "Took back" : "Noted"} “${label}” for ${topic}.`, ...effects].join(" ");
    const takeBack = perform(send(false), said);
    const stands = async () => (await get(`/events/${event.id}`)).feedback.includes(signal);
    const attributes = { key: signal, "aria-pressed": isGiven, title: isGiven && "Press again to take it back" };
    const toggle = isGiven ? takeBack : perform(send(true), said, takeBack, stands);
    return button([isGiven && icon("check"), label], toggle, "chip", attributes);
  }
  // What was given elsewhere, such as in Telegram, can be taken back here too.
  const others = event.feedback.filter((signal) => !labels[signal]).map((signal) => [signal, sentence(signal)]);
  return actions([...Object.entries(labels), ...others].map(choice));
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
    why(event),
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

function activityView({ events, days, scene, delivery, troubles, total }, params) {
  const hasAny = events.length > 0 || params.route || isDated(params);
  const action = filter("route", "Route", [["", "Any route"], ...ROUTES], params);
  const listed = [
    h("div.toolbar", listingControls(params)),
    totalLine(events.length, total, "event"),
    h("div.list", events.map(eventCard)),
  ];
  return [
    troubles.map((trouble) => notice("amber", withCode(trouble))),
    sceneLine(scene, delivery),
    undelivered(delivery),
    hasAny
      ? [routesChart(days), section("Events", { action }, listed, moreOf(events.length, total, params))]
      : empty(
          "bell",
          "No events yet",
          'Send one with `amem push "Deploy failed"`, and see here where it went and why.',
        ),
  ];
}

function waitingCard({ id, question, project, at }) {
  return card(
    id,
    question,
    meta(badge("Waiting", "amber"), projectName(project), when(at)),
    text(question, "h3"),
    actions(h("a.button", { href: link("needs-you") }, "Answer in Needs you")),
  );
}

function unreadEvents(events, params) {
  const isAll = events.length < limitOf(params);
  const markRead = perform(() => post("/digest/read", { ids: events.map(({ id }) => id) }), "Marked as read.");
  const read = button([icon("check"), isAll ? "Mark as read" : "Mark these and all older as read"], markRead);
  const about = `${isAll ? "" : "The newest "}${count(events.length, "event")} since the last digest, by topic.`;
  function topicSection(topic) {
    const own = events.filter((event) => event.topic === topic);
    return section(topic, { total: own.length }, h("div.list", own.toReversed().map(eventCard)));
  }
  const topics = [...new Set(events.map(({ topic }) => topic))];
  return [h("div.card-foot", h("p.muted", about), read), topics.map(topicSection), showMore(events.length, params)];
}

function digestView({ events, questions, new_decisions }, params) {
  if (!(events.length || questions.length || new_decisions))
    return empty("check", "The digest is empty", "Events that were worth keeping gather here until you read them.");
  return [
    questions.length > 0 &&
      section("Waiting for you", { total: questions.length }, h("div.list", questions.map(waitingCard))),
    new_decisions > 0 &&
      h("p", h("a", { href: link("decisions") }, `${count(new_decisions, "question")} decided since you looked`)),
    events.length > 0 && unreadEvents(events, params),
  ];
}

export default {
  path: "attention",
  title: "Attention",
  about: "What reached you, what did not, and why.",
  icon: "bell",
  key: "a",
  load: (params) => get(SOURCES[viewOf(params)], { route: params.route, ...listingQuery(params) }),
  view(data, params) {
    const view = viewOf(params);
    return [tabs(VIEWS, view), { activity: activityView, digest: digestView, rules: rulesView }[view](data, params)];
  },
};
