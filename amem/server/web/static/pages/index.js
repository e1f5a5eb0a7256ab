// The pages, in the order of the menu. Each is an object with:
//   path, title, about, icon   its address, heading, one line under that, and a name in lib/icons.js
//   key                        `g` and this key go there
//   load(params)               fetches its data; called again whenever the home changes, so it must write nothing
//   view(data, params)         its elements
// and optionally action(data, params) for a button beside the heading, `count` for a number of /v1/counts to show
// in the menu, and focus(params), a selector for what takes the focus on arrival, or when the page stops being empty.

import attention from "./attention.js";
import decisions from "./decisions.js";
import focus from "./focus.js";
import learned from "./learned.js";
import machines from "./machines.js";
import memory from "./memory.js";
import needsYou from "./needs-you.js";

export const PAGES = [needsYou, memory, learned, decisions, attention, focus, machines];
