// What every long list has: a total, a range of days, and a choice of order.

import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { adjust } from "../lib/route.js";
import { filter, limitOf, showMore } from "../lib/ui.js";

const ORDERS = [
  ["", "Newest first"],
  ["oldest", "Oldest first"],
];

/** The start of a day in the browser's time zone. A year that is still being typed, such as 0002, is left out. */
function midnight(day, daysLater = 0) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date.getFullYear() > 1970 && date.getFullYear() < 9000 ? date.toISOString() : null;
}

export const isDated = (params) => Boolean(params.from || params.to);

/** The part of a request that the controls set. Both days are included. */
export const listingQuery = (params) => ({
  since: midnight(params.from),
  before: midnight(params.to, 1),
  oldest_first: params.order === "oldest",
  limit: limitOf(params),
});

export function listingControls(params, { ordered = true } = {}) {
  const day = (name, label) =>
    h(
      "label.date",
      { key: name },
      h("span.small", label),
      h("input", {
        type: "date",
        name,
        value: params[name],
        onchange: ({ target }) => adjust({ [name]: target.value }),
      }),
    );
  return [day("from", "From"), day("to", "To"), ordered && filter("order", "Order", ORDERS, params)];
}

export const totalLine = (shown, total, noun) =>
  h("p.small", { role: "status" }, `${shown < total ? `${number(shown)} of ` : ""}${count(total, noun)}`);

export const moreOf = (shown, total, params) => shown < total && showMore(shown, params);
