// Where the user is: #/page?name=value

import { query } from "./api.js";

export function place() {
  const [path, ...search] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, params: Object.fromEntries(new URLSearchParams(search.join("?"))) };
}

export const link = (path, params = {}) => `#/${path}${query(params) && `?${query(params)}`}`;

/** Loads the page's data again, and leaves alone whatever the user is doing. Resolves once it is drawn. */
export const refresh = () => new Promise((done) => dispatchEvent(new CustomEvent("amem:refresh", { detail: done })));

/** For filters, which deserve no entry in the history. */
export function adjust(changes) {
  const { path, params } = place();
  history.replaceState(null, "", link(path, { ...params, limit: null, ...changes }));
  return refresh();
}
