// Calls to amem, with the user's token.

import { forConsole } from "./hints.js";
import { keep, recall } from "./storage.js";

export class Failure extends Error {
  constructor({ code, message, hint }) {
    super(message);
    Object.assign(this, { code, hint: hint && forConsole(hint, code) });
  }
}

export const isLoggedIn = () => Boolean(recall("token"));

export function logOut(failure) {
  keep("token", null);
  dispatchEvent(new CustomEvent("amem:logout", { detail: failure }));
}

async function call(path, options, token = recall("token")) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  let response, body;
  try {
    response = await fetch(`/v1${path}`, { ...options, headers });
    body = await response.text();
  } catch {
    throw new Failure({ code: "offline", message: "amem is not answering.", hint: "Start it with `amem serve`." });
  }
  if (response.ok) {
    const answer = JSON.parse(body);
    if (answer?.notices) answer.notices = answer.notices.map((notice) => forConsole(notice)).filter(Boolean);
    // A list that was cut off at its limit says in a header how long it is in all.
    if (response.headers.has("X-Total-Count")) answer.total = Number(response.headers.get("X-Total-Count"));
    return answer;
  }
  const isExplained = response.headers.get("Content-Type")?.includes("json");
  const unexplained = { code: "failed", message: `amem failed (${response.status}).`, hint: "See its terminal." };
  const failure = new Failure(isExplained ? JSON.parse(body).error : unexplained);
  const isTokenRefused = ["unauthorized", "forbidden"].includes(failure.code) && path !== "/login";
  if (isTokenRefused && token === recall("token")) logOut(failure);
  throw failure;
}

export const query = (params) => new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
export const get = (path, params = {}, signal) => call(`${path}?${query(params)}`, { signal });
export const post = (path, body = {}) => call(path, { method: "POST", body: JSON.stringify(body) });

/** Takes the token from a link, a bare token, or a link's one-time code. */
export async function logIn(text) {
  const given = new URLSearchParams(text.includes("#") ? text.split("#")[1] : { token: text });
  const token = given.has("code") ? (await post("/login", { code: given.get("code") })).token : given.get("token");
  if (!/^[!-~]+$/.test(token ?? "")) {
    throw new Failure({ code: "unauthorized", message: "That is not a link or a token.", hint: "Copy all of it." });
  }
  await call("/changes?wait=0", {}, token); // an old link must not replace a token that works
  keep("token", token);
}
