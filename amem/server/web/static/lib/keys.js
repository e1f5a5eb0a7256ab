// Single-key shortcuts, which can be switched off.

import { openDialog } from "./acting.js";
import { h } from "./dom.js";
import { link } from "./route.js";
import { isSettling } from "./settling.js";
import { keep, recall } from "./storage.js";
import { dismissToast, pressToastAction } from "./toasts.js";
import { facts } from "./ui.js";

const areOn = () => recall("keys") !== "off";

export function showShortcuts(pages) {
  const keys = (...names) => names.map((name) => h("kbd", name));
  const onchange = ({ target }) => keep("keys", target.checked ? null : "off");
  const listed = facts([
    [keys("j", "k"), "Next and previous card"],
    [[keys("1"), "to ", keys("9")], "Choose that option of the card in focus"],
    [keys("a", "r"), "Accept or reject the candidate in focus"],
    [[keys("u"), "or ", keys("Ctrl", "Z")], "Undo what the message names"],
    [keys("Esc"), "Dismiss the message"],
    [keys("/"), "Search memory"],
    ...pages.map((page) => [keys("g", page.key), `Go to ${page.title}`]),
    [keys("Ctrl", "Enter"), "Submit a dialog"],
    [keys("?"), "This list"],
  ]);
  const toggle = h(
    "label.check",
    h("input", { type: "checkbox", checked: areOn(), onchange }),
    "Use single-key shortcuts",
  );
  openDialog("Keyboard", listed, toggle);
}

function step(by) {
  const cards = [...document.querySelectorAll("main .card")];
  const index = cards.findIndex((card) => card.contains(document.activeElement));
  cards[index < 0 ? 0 : index + by]?.focus();
}

export function listenForKeys(pages, search) {
  let previous;
  const anywhere = {
    j: () => step(1),
    k: () => step(-1),
    u: pressToastAction,
    "/": search,
    "?": () => showShortcuts(pages),
  };
  addEventListener("keydown", (event) => {
    const isElsewhere = event.target.closest("input, textarea, select") || document.querySelector("dialog");
    if (isElsewhere) return;
    if (event.key === "Escape") dismissToast();
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.repeat) pressToastAction();
    if (event.ctrlKey || event.metaKey || event.altKey || !areOn()) return;
    const page = previous === "g" && pages.find(({ key }) => key === event.key);
    const card = event.target.closest(".card");
    const offered = card && !isSettling(card) ? [...card.querySelectorAll("[data-key]")] : [];
    const pressed = offered.find((button) => button.dataset.key === event.key);
    previous = event.key;
    if (page) location.hash = link(page.path);
    else if (Object.hasOwn(anywhere, event.key)) anywhere[event.key]();
    else if (pressed && !event.repeat)
      pressed.click(); // a held key must not answer the next question too
    else return;
    event.preventDefault();
  });
}
