// Numbers, times and names, as people read them.

import { h } from "./dom.js";

const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const UNITS = Object.entries({ year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 });

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1).replaceAll("_", " ");
export const who = (by) => (by === "person" ? "you" : by);
export const shortId = (id) => id.slice(0, 8);

let folderNames = new Map();

export function setFolderNames(names = {}) {
  folderNames = new Map(Object.entries(names));
}

/** A project without a remote goes by its folder's name, or else by the start of its key. */
export const fullProjectName = (key) => folderNames.get(key) ?? key.replace(/^((?:commit|local):\w{8})\w+$/, "$1");

export function projectName(key) {
  return key ? h("span", { title: key }, fullProjectName(key).split("/").at(-1)) : "shared";
}

/** Time that is left is rounded, not cut: two hours from a moment ago are not "in 1 hour". */
function timeLeft(seconds) {
  const minutes = Math.round(seconds / 60);
  if (minutes >= 24 * 60) {
    const [unit, size] = UNITS.find(([, size]) => seconds >= size * 0.99);
    return RELATIVE.format(Math.round(seconds / size), unit);
  }
  const parts = Object.entries({ hour: Math.floor(minutes / 60), minute: minutes % 60 }).filter(([, value]) => value);
  return `in ${parts.map(([unit, value]) => count(value, unit)).join(" ") || "a moment"}`;
}

export function when(at) {
  const date = new Date(at);
  const seconds = (date - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  const text = seconds > 0 ? timeLeft(seconds) : unit ? RELATIVE.format(Math.trunc(seconds / size), unit) : "just now";
  return h("time", { datetime: at, title: date.toLocaleString() }, text);
}

const TIME_OF_DAY = new Intl.DateTimeFormat("en", { timeStyle: "short", hourCycle: "h23" });
export const timeOfDay = (at) => TIME_OF_DAY.format(new Date(at));

export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function dayName(at) {
  const date = new Date(at);
  const daysAgo = Math.round((new Date().setHours(0, 0, 0, 0) - new Date(at).setHours(0, 0, 0, 0)) / 86_400_000);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const spelled = date.toLocaleDateString("en", { weekday: "long", month: "long", day: "numeric", year });
  return ["Today", "Yesterday"][daysAgo] ?? spelled;
}

/** amem's messages put commands in backticks. */
export const withCode = (text) => text.split("`").map((piece, index) => (index % 2 ? h("code", piece) : piece));

/** An argv, with each word's bounds plain to see. */
export const command = (argv) => argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quoted(word))).join(" ");

// Characters that hide or reorder text are spelled out: the user approves what they can read.
const quoted = (word) => JSON.stringify(word).replace(/\p{Cf}/gu, (mark) => `\\u{${mark.codePointAt(0).toString(16)}}`);
