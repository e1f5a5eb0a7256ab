import { h } from "./dom.js";

const CIRCLE = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";
const PATHS = {
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  layers: "M12 3l9 5-9 5-9-5zM3 12.5l9 5 9-5M3 16.5l9 5 9-5",
  fork: "M12 21v-8L6 7V3M12 13l6-6V3M3.5 5.5L6 3l2.5 2.5M15.5 5.5L18 3l2.5 2.5",
  bell: "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 20.5h4",
  target: `${CIRCLE}M7.5 12a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0M12 11.9v.2`,
  laptop: "M5 5h14v11H5zM2 19.5h20",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20 20",
  plus: "M12 5v14M5 12h14",
  bulb: "M9 18h6M10 21h4M12 3a6 6 0 0 0-4 10.5c.7.7 1 1.5 1 2.5h6c0-1 .3-1.8 1-2.5A6 6 0 0 0 12 3z",
  check: "M5 12.5l4.5 4.5L19 7",
  close: "M6 6l12 12M18 6L6 18",
  alert: `${CIRCLE}M12 7.5v5.5M12 16.3v.2`,
  theme: `${CIRCLE}M12 3v18M12 8h7.5M12 12h9M12 16h7.5`,
  keys: "M3 6h18v12H3zM7 10h.1M10.3 10h.1M13.6 10h.1M17 10h.1M8 14.5h8",
  exit: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  sync: "M4 11a8 8 0 0 1 15-3M19.5 3.5V8H15M20 13a8 8 0 0 1-15 3M4.5 20.5V16H9",
};

export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: PATHS[name] }));
