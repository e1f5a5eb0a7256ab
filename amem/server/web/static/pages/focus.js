import { openForm, perform, report } from "../lib/acting.js";
import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, sentence, timeOfDay, when, withCode } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { actions, badge, button, empty, field, input, limitOf, meta, tabs, text } from "../lib/ui.js";
import { dayView, verdictBadge } from "../parts/day.js";
import { focusRulesView } from "../parts/focus-rules.js";
import { addProfile, profilesView, startProfile } from "../parts/profiles.js";

const VIEWS = { day: "Day", profiles: "Profiles", rules: "Rules" };
const viewOf = (params) => (Object.hasOwn(VIEWS, params.view) ? params.view : "day");

function stopped({ result: { profile, minutes, held } }) {
  const total = held.reduce((sum, { events }) => sum + events.length, 0);
  if (!profile) return "It had ended already.";
  return `Stopped ${profile} after ${count(minutes, "minute")}. ${count(total, "event")} went to the digest meanwhile.`;
}

const windowName = ({ app, title }) => (title ? `“${title}” in ${app}` : app);
const allowed = ({ result }) => `${windowName(result)} is fine until ${timeOfDay(result.until)}.`;

/** The window that was nudged stays in view with its button, whatever has come to the front since. */
function correction(window) {
  const allow = perform(() => post("/focus/fine", { window: window.id }), allowed);
  return h(
    "div.quote.correction",
    { key: "correction", role: "group", "aria-label": windowName(window) },
    h("p.small", `${window.nudge ? "Nudged" : "Seen"} at ${timeOfDay(window.at)}`),
    h("strong", text(windowName(window), "span")),
    window.nudge && text(window.nudge),
    actions(button("This is fine", allow, "", { key: "fine", title: `Allow ${windowName(window)} for 15 minutes` })),
  );
}

function say({ said }) {
  const placeholder = "reading up on WAL, also on YouTube";
  const content = [
    field("What are you doing?", input("text", { value: said, placeholder, required: true, autofocus: true })),
    h("p.small", "It counts before all else for an hour, or until the profile ends."),
  ];
  openForm("Say what you are doing", content, "Say it", async (given) =>
    report("Noted.", await post("/focus/say", given)),
  );
}

function pause() {
  const content = [
    field("For how long", input("duration", { value: "15m", required: true, autofocus: true }), "such as 15m or 1h30m"),
    h("p.small", "Nothing is judged or recorded meanwhile. The profile goes on."),
  ];
  openForm("Pause the monitor", content, "Pause", async (given) =>
    report("Paused.", await post("/focus/pause", given)),
  );
}

function monitorLine({ paused_until, observation }, app) {
  if (paused_until) return meta(badge("Paused", "amber"), `Nothing is recorded until ${timeOfDay(paused_until)}`);
  if (!observation || observation.gate === "paused")
    return h("p.small", withCode("The monitor sees nothing now. `amem focus watch` runs it."));
  return meta(verdictBadge(observation.verdict), app && ["In front: ", h("bdi", app)], text(observation.reason, "span"));
}

function present({ state, isActive, app_in_front, allowable }) {
  const call = (verb, message) => perform(() => post(`/focus/${verb}`), message);
  return h(
    "section.panel.present",
    { "aria-label": "Now" },
    h("h2.figure", isActive ? text(state.profile, "span") : "No profile is active"),
    state.about && text(state.about),
    meta(
      isActive && `Since ${timeOfDay(state.since)}`,
      isActive && (state.until ? ["ends ", when(state.until)] : "until you stop it"),
      state.extended && badge("Extended once", "blue"),
      ["Scene: ", h("strong", sentence(state.scene))],
    ),
    monitorLine(state, app_in_front),
    allowable && correction(allowable),
    state.said && h("div.quote", h("p.small", "You said"), text(state.said)),
    actions(
      button("Say what you are doing", () => say(state), "", { key: "say" }),
      state.paused_until ? button("Resume", call("resume", "Resumed.")) : button("Pause", pause),
      state.said && button("Take back what you said", call("say", "Taken back."), "quiet", { key: "unsay" }),
    ),
  );
}

function welcome({ choices }) {
  return empty(
    "target",
    "No focus profiles yet",
    "While a profile such as Coding is active, agents get its preferences first, and only what is urgent interrupts " +
      "you. If you also want a nudge when you drift, run `amem focus watch`: until then no window is looked at.",
    button([icon("plus"), "Add a profile"], () => addProfile(choices), "primary"),
  );
}

/** `everyday` is left out: it is what holds while no profile does. */
async function load(params) {
  const data = await get("/focus", { day: params.day, verdict: params.verdict, limit: limitOf(params) });
  const profiles = data.profiles.slice(1);
  return { ...data, profiles, isActive: profiles.some(({ active }) => active) };
}

export default {
  path: "focus",
  title: "Focus",
  about: "What you set out to do, and how the day went.",
  icon: "target",
  key: "f",
  load,
  action({ profiles, isActive, state }) {
    const stop = perform(() => post("/focus/stop"), stopped);
    if (isActive) return button(`Stop ${state.profile}`, stop, "primary");
    return profiles.length > 0 && button("Start a profile", () => startProfile(profiles), "primary");
  },
  view(data, params) {
    const { state, profiles, rules, marks } = data;
    const view = viewOf(params);
    const isUnused = !(profiles.length || rules.length || marks.length || state.said || state.paused_until);
    const views = { day: dayView, profiles: profilesView, rules: focusRulesView };
    return [
      !isUnused && present(data),
      tabs(VIEWS, view),
      view === "day" && isUnused && !params.day && welcome(data),
      views[view](data, params),
    ];
  },
};
