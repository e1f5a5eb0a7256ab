// Following the home as rows arrive.

import { get, isLoggedIn } from "./api.js";

const PAUSE_MS = 700; // a flood of rows costs one reload in this time
const RETRY_MS = 2000;
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

/** A hidden tab holds no connection, since a browser allows few of them. It catches up when shown. */
export async function follow({ onChange, onConnection }) {
  let stamp = "";
  let request;
  document.addEventListener("visibilitychange", () => request?.abort());
  for (;;) {
    if (!document.hidden && isLoggedIn()) {
      request = new AbortController();
      try {
        const now = await get("/changes", { since: stamp }, request.signal);
        onConnection(true);
        if (now.stamp !== stamp) await onChange();
        stamp = now.stamp;
      } catch {
        if (!request.signal.aborted && isLoggedIn()) {
          stamp = "";
          onConnection(false);
          await sleep(RETRY_MS);
        }
      }
    }
    await sleep(PAUSE_MS);
  }
}
