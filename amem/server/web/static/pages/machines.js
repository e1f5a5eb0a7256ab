import { perform } from "../lib/acting.js";
import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, number, shortId, when, withCode } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { badge, button, card, empty, facts, notice, section } from "../lib/ui.js";

const timeOr = (at, otherwise) => (at ? when(at) : otherwise);

function writerCard(writer, { sync, version }) {
  const name = writer.name ?? `Writer ${shortId(writer.id)}`;
  const waiting = sync.waiting ? badge(count(sync.waiting, "row"), "amber") : "None";
  const own = [
    ["Last sync", timeOr(sync.last_success, "Never")],
    ["Waiting to sync", sync.remote ? waiting : "Sync is off"],
  ];
  // A sync that has nothing to send leaves no trace on the remote, and neither does a row that is not sent yet.
  const others = [
    ["Last sent rows", timeOr(writer.last_push, "Not to this remote")],
    ["Waiting to sync", h("span.muted", "Known only on that machine")],
  ];
  const differs = writer.version && writer.version !== version && [" ", badge("Differs from here", "amber")];
  return card(
    writer.id,
    name,
    h("div.machine", icon("laptop"), h("h3", name), writer.this_machine && badge("This machine", "accent")),
    facts([
      ...(writer.this_machine ? own : others),
      ["Version", [writer.version ?? "Unknown", differs]],
      ["Writer", h("code", writer.id)],
    ]),
  );
}

function warnings({ sync, unknown_rows, damaged_lines }) {
  const lines = [
    !sync.remote &&
      "Sync is off, so memory stays on this machine. Run `amem sync init URL` with any private git remote.",
    !sync.failure && sync.trouble,
    ...sync.held.map(
      ({ id, reason }) =>
        `Row ${shortId(id)} is held back (${reason}). Run \`amem purge ${shortId(id)}\` or \`amem sync --allow ${shortId(id)}\`.`,
    ),
    unknown_rows > 0 &&
      `A newer amem wrote ${count(unknown_rows, "row")} that this one keeps but cannot read. Upgrade amem here.`,
    damaged_lines > 0 && `The log has ${count(damaged_lines, "damaged line")}. See \`amem doctor\`.`,
  ];
  return [
    sync.failure &&
      notice("red", h("strong", "Sync is failing. "), withCode(`${sync.failure.message} ${sync.failure.hint}`)),
    lines.filter(Boolean).map((line) => notice("amber", withCode(line))),
  ];
}

function remote({ sync, rows }) {
  const pairs = [
    ["Remote", h("code", sync.remote)],
    ["Syncs", sync.auto ? "By itself, after each write" : "Only when you ask"],
    ["Last attempt", timeOr(sync.last_attempt, "Never")],
    ["Last exchange", sync.last_success && `Sent ${count(sync.sent, "row")}, received ${number(sync.received)}`],
    ["Rows here", number(rows)],
    ["Ignored", sync.ignored.map((line) => h("p", line))],
  ];
  return section("Sync", {}, h("div.panel", facts(pairs)));
}

const synced = ({ result }) => `Sent ${count(result.sent, "row")}, and received ${number(result.received)}.`;

export default {
  path: "machines",
  title: "Machines",
  about: "Everywhere that your memory lives.",
  icon: "laptop",
  key: "s",
  load: () => get("/status"),
  action: ({ sync }) =>
    sync.remote &&
    button(
      [icon("sync"), "Sync now"],
      perform(() => post("/sync"), synced),
      "primary",
    ),
  view(status) {
    const writers = status.sync.writers.toSorted((a, b) => b.this_machine - a.this_machine);
    const cards = h(
      "div.grid",
      writers.map((writer) => writerCard(writer, status)),
    );
    return [
      warnings(status),
      writers.length
        ? section("Writers", { total: writers.length }, cards)
        : empty("laptop", "No machine has written yet", "This one appears with its first note."),
      status.sync.remote && remote(status),
    ];
  },
};
