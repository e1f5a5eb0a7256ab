// The pieces that pages are made of.

import { h } from "./dom.js";
import { number, sentence, withCode } from "./format.js";
import { icon } from "./icons.js";
import { adjust, link, place } from "./route.js";

export const PAGE_SIZE = 50;
export const limitOf = (params) => Math.min(Math.max(parseInt(params.limit) || PAGE_SIZE, 1), 10_000);

/** `style` is any of primary, quiet and danger, joined by dots. */
export function button(label, onclick, style, attributes = {}) {
  return h(`button.button${style ? `.${style}` : ""}`, { type: "button", onclick, ...attributes }, label);
}

export const badge = (text, tone) => h("span.badge", { "data-tone": tone }, text);
export const text = (value, tag = "p") => h(`${tag}.text`, { dir: "auto" }, value);
export const meta = (...items) =>
  h(
    "div.meta",
    items.filter(Boolean).map((item) => h("span", item)),
  );
export const actions = (...buttons) => h("div.actions", buttons);
export const tally = (value) => value > 0 && h("span.tally", number(value));

/** j and k move between cards. A key named in `data-key` presses that button of the card that has the focus. */
export const card = (key, label, ...content) => h("article.card", { key, tabindex: -1, "aria-label": label }, content);

export function section(title, { total, action }, ...content) {
  return h("section.section", { key: title }, h("header", h("h2", title, " ", tally(total)), action), content);
}

export function empty(iconName, title, advice, action) {
  return h("div.empty", icon(iconName), h("h2", title), h("p", withCode(advice)), action);
}

export function notice(tone, ...content) {
  return h("div.notice", { "data-tone": tone }, icon("alert"), h("div", content));
}

export function problem(failure) {
  const body = notice("red", h("strong", withCode(failure.message)), " ", withCode(failure.hint ?? ""));
  return h("div.problem", { role: "alert" }, body);
}

export function facts(pairs) {
  const known = pairs.filter(([, value]) => value && value.length !== 0);
  return h(
    "dl.facts",
    known.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}

/** Links to the views of a page. The first is the default, and `kept` goes with each. */
export function tabs(views, current, kept = {}) {
  const tab = ([view, label], index) =>
    h(
      "a",
      { href: link(place().path, { view: index && view, ...kept }), "aria-current": view === current && "page" },
      label,
    );
  return h("nav.tabs", { "aria-label": "Views" }, Object.entries(views).map(tab));
}

/** Options are values, or pairs of a value and its label. */
export function select(attributes, options, chosen) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, sentence(option)]));
  const option = ([value, label]) => h("option", { key: value, value, selected: value === (chosen ?? "") }, label);
  return h("select", { key: attributes.name, ...attributes }, pairs.map(option));
}

export function filter(name, label, options, params) {
  const onchange = (event) => adjust({ [name]: event.target.value });
  return select({ name, "aria-label": label, onchange }, options, params[name]);
}

let typing;

export function searchBox(name, label, params) {
  const { path } = place();
  const oninput = ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(() => place().path === path && adjust({ [name]: target.value }), 150);
  };
  const attributes = { key: name, type: "search", name, placeholder: label, "aria-label": label, autocomplete: "off" };
  return h("div.search", icon("search"), h("input", { ...attributes, value: params[name], oninput }));
}

export const input = (name, attributes) => h("input", { name, autocomplete: "off", dir: "auto", ...attributes });

export const field = (label, control, hint) =>
  h("label.field", h("span", label, hint && h("small", ` ${hint}`)), control);

export function showMore(shown, params) {
  const limit = limitOf(params);
  return (
    shown >= limit &&
    h(
      "div.more",
      button("Show more", () => adjust({ limit: limit + PAGE_SIZE })),
    )
  );
}
