// Logging in, then keeping the page in step with the address and with the home.

import { hasTyping, ignoreRepeats } from "./lib/acting.js";
import { get, isLoggedIn, logIn } from "./lib/api.js";
import { h, patch } from "./lib/dom.js";
import { setFolderNames } from "./lib/format.js";
import { listenForKeys } from "./lib/keys.js";
import { follow } from "./lib/live.js";
import { link, place, refresh } from "./lib/route.js";
import { settleMoved } from "./lib/settling.js";
import { dismissToast, dropUntrueToast } from "./lib/toasts.js";
import { actions, button, problem } from "./lib/ui.js";
import { PAGES } from "./pages/index.js";
import { applyTheme, loading, loggedOut, shell } from "./shell.js";

const CLOCK_MS = 60_000; // ages and the time left to undo move on without any new row
const root = document.getElementById("app");
const state = { page: null, loaded: null, failure: null, counts: null, isConnected: true, loginFailure: null };
let latestLoad = Promise.resolve();
// What a navigation still has to do once its data is there.
let arrival = null;

/** A tab may outlive an upgrade, and be given data that it does not know. */
function viewOf(page, { data, params }) {
  try {
    return page.view(data, params);
  } catch (error) {
    reportError(error);
    return problem({ message: "This page could not be drawn.", hint: "Reload it." });
  }
}

function draw(resetFields) {
  const { page, loaded, failure, counts } = state;
  if (!isLoggedIn() || !page) {
    document.title = "amem · Log in";
    return patch(root, [loggedOut(state.loginFailure, start)]);
  }
  document.title = `amem · ${page.title}${counts?.needs_you ? ` (${counts.needs_you})` : ""}`;
  const isSaidAlready = failure?.code === "offline" && !state.isConnected && loaded;
  const hasFilters = Object.keys(place().params).length > 0;
  const retry = actions(
    button("Try again", refresh),
    hasFilters && h("a.button", { href: link(page.path) }, "Clear filters"),
  );
  const content = [
    failure && !isSaidAlready && h("div.failure", problem(failure), retry),
    loaded ? h("div.view", viewOf(page, loaded)) : !failure && loading(),
  ];
  const action = loaded && page.action?.(loaded.data, loaded.params);
  settleMoved(() => patch(root, [shell(state, action, content)], resetFields));
}

/** Of several loads under way, only the last one asked for is drawn. */
function load() {
  const { page } = state;
  const { params } = place();
  if (!isLoggedIn() || !page) return Promise.resolve();
  const mine = Promise.allSettled([page.load(params), get("/counts")]).then(([data, counts]) => {
    if (mine !== latestLoad) return latestLoad;
    state.failure = data.reason;
    state.counts = counts.value ?? state.counts;
    setFolderNames(state.counts?.folder_names);
    if (!data.reason) state.loaded = { data: data.value, params };
    const wasEmpty = !document.querySelector("main .card");
    draw(arrival?.resetFields);
    const isUndisturbed = document.activeElement.matches("h1, body, nav.pages a");
    const focus = arrival?.focus ?? (wasEmpty && page.focus?.({}));
    if (focus && (isUndisturbed || arrival?.isAskedFor)) document.querySelector(focus)?.focus();
    arrival = null;
    if (!data.reason) dropUntrueToast();
  });
  return (latestLoad = mine);
}

function navigate(focus) {
  const page = PAGES.find(({ path }) => path === place().path) ?? PAGES[0];
  arrival = { resetFields: true, focus, isAskedFor: Boolean(focus) };
  if (page !== state.page) {
    Object.assign(state, { page, loaded: null, failure: null });
    arrival.focus ??= page.focus?.(place().params);
    dismissToast();
    for (const dialog of document.querySelectorAll("dialog")) if (!hasTyping(dialog)) dialog.close();
    draw();
    for (const scroller of [window, root]) scroller.scrollTo(0, 0);
    document.querySelector("h1").focus({ preventScroll: true });
  }
  load();
}

async function start(loginFailure) {
  state.loginFailure = loginFailure;
  const { hash } = location;
  if (/^#(token|code)=/.test(hash)) {
    history.replaceState(null, "", "/");
    await logIn(hash).catch((failure) => (state.loginFailure = failure));
  }
  if (isLoggedIn()) navigate();
  else draw();
}

/** Leaves nothing of the home on the page, and lets no load that is under way bring it back. */
function clear(loginFailure) {
  Object.assign(state, { page: null, loaded: null, counts: null, loginFailure });
  latestLoad = Promise.resolve();
  for (const dialog of document.querySelectorAll("dialog")) dialog.remove();
  dismissToast();
  draw();
}

function search() {
  const box = document.querySelector("input[name=q]");
  if (box) return box.focus();
  history.pushState(null, "", link("memory"));
  navigate("input[name=q]");
}

addEventListener("hashchange", () => start());
addEventListener("amem:refresh", ({ detail: done }) => load().then(done));
addEventListener("amem:logout", ({ detail: loginFailure }) => clear(loginFailure));
// Another tab logged in or out, or changed the theme.
addEventListener("storage", ({ key }) => {
  applyTheme();
  if (!isLoggedIn()) clear(state.loginFailure);
  else if (key === "amem.token") start();
});

applyTheme();
ignoreRepeats();
listenForKeys(PAGES, search);
await start();
setInterval(() => document.hidden || load(), CLOCK_MS);
follow({
  onChange: load,
  onConnection(isConnected) {
    if (isConnected === state.isConnected) return;
    state.isConnected = isConnected;
    draw();
  },
});
