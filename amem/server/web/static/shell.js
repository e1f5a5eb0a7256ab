// The frame around every page, and the login form that replaces it when logged out.

import { logIn, logOut } from "./lib/api.js";
import { h } from "./lib/dom.js";
import { withCode } from "./lib/format.js";
import { icon } from "./lib/icons.js";
import { showShortcuts } from "./lib/keys.js";
import { link } from "./lib/route.js";
import { keep, recall } from "./lib/storage.js";
import { button, field, notice, problem, tally } from "./lib/ui.js";
import { PAGES } from "./pages/index.js";

const brand = () => h("div.brand", h("img", { src: "/static/logo.svg", alt: "", width: 26, height: 26 }), "amem");

export function applyTheme() {
  document.documentElement.dataset.theme = recall("theme") ?? "system";
}

/** Going back to the system's own theme follows the system again. */
function switchTheme() {
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  keep("theme", recall("theme") === other ? null : other);
  applyTheme();
}

function tool(iconName, label, onclick) {
  return button(icon(iconName), onclick, "quiet.square", { "aria-label": label, title: label });
}

export function shell({ page, counts, isConnected }, action, content) {
  const entry = (each) =>
    h(
      "a",
      { href: link(each.path), "aria-current": each === page && "page" },
      icon(each.icon),
      h("span.label", each.title),
      tally(counts?.[each.count]),
    );
  const offline = "amem is not answering, so this may be out of date. It reconnects once `amem serve` runs.";
  return h(
    "div.shell",
    button("Skip to content", () => document.querySelector("h1").focus(), "skip"),
    h(
      "header.sidebar",
      brand(),
      h("nav.pages", { "aria-label": "Pages" }, PAGES.map(entry)),
      h(
        "div.tools",
        h("span.connection", { "data-tone": isConnected ? "green" : "red" }, isConnected ? "Live" : "Offline"),
        tool("theme", "Switch between light and dark", switchTheme),
        tool("keys", "Keyboard shortcuts", () => showShortcuts(PAGES)),
        tool("exit", "Log out", () => logOut()),
      ),
    ),
    h(
      "main",
      h("div.offline", { role: "status" }, !isConnected && notice("amber", withCode(offline))),
      h("header.heading", h("div", h("h1", { tabindex: -1 }, page.title), h("p", page.about)), action),
      h("div.content", { key: page.path }, content),
    ),
  );
}

export const loading = () =>
  h("div.loading", { role: "status", "aria-label": "Loading" }, h("div"), h("div"), h("div"));

export function loggedOut(failure, onDone) {
  function onsubmit(event) {
    event.preventDefault();
    logIn(event.target.elements.token.value.trim()).then(() => onDone(), onDone);
  }
  const input = h("input", { name: "token", type: "password", required: true, autocomplete: "off" });
  return h(
    "main.login",
    brand(),
    h("h1", { tabindex: -1 }, "Log in to your memory"),
    h("p", withCode("Open the link that `amem serve` printed, or run `amem serve --open`.")),
    failure && problem({ message: failure.message }),
    h("form", { onsubmit }, field("Or paste the link or token", input), h("button.button.primary", "Log in")),
  );
}
