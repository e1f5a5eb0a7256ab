import { perform } from "../lib/acting.js";
import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, fullProjectName, number, shortId, when, withCode } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { badge, button, card, empty, facts, notice, section } from "../lib/ui.js";

// Each container that ever synced is a writer, so there may be hundreds.
const CARDS_SHOWN = 9;

const timeOr = (at, otherwise) => (at ? when(at) : otherwise);

/** `sync` is that of one space. */
function writerCard(writer, sync, version) {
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

const eachSpace = (sync) => (sync.spaces.length ? sync.spaces : [sync]);
const isSynced = (sync) => eachSpace(sync).some((each) => each.remote);

function warnings({ sync, spaces, unknown_rows, damaged_lines }) {
  const lines = [
    !isSynced(sync) &&
      "Sync is off, so memory stays on this machine. Run `amem sync init URL` with any private git remote.",
    ...eachSpace(sync).map((each) => !each.failure && each.trouble),
    ...spaces.map(
      ({ name, to_move }) =>
        to_move > 0 && `${count(to_move, "row")} for ${name} in another space. To move: \`amem space move ${name}\`.`,
    ),
    ...sync.held.map(
      ({ id, reason }) =>
        `Row ${shortId(id)} is held back (${reason}). Run \`amem purge ${shortId(id)}\` or \`amem sync --allow ${shortId(id)}\`.`,
    ),
    unknown_rows > 0 &&
      `A newer amem wrote ${count(unknown_rows, "row")} that this one keeps but cannot read. Upgrade amem here.`,
    damaged_lines > 0 && `The log has ${count(damaged_lines, "damaged line")}. See \`amem doctor\`.`,
  ];
  const failing = ({ space, failure }) =>
    failure &&
    notice(
      "red",
      h("strong", spaces.length ? `Sync of the space ${space} is failing. ` : "Sync is failing. "),
      withCode(`${failure.message} ${failure.hint}`),
    );
  return [eachSpace(sync).map(failing), lines.filter(Boolean).map((line) => notice("amber", withCode(line)))];
}

function remoteFacts(sync) {
  if (!sync.remote) return [["Remote", sync.failure ? "Not known" : "None, so it stays on this machine"]];
  return [
    ["Remote", [h("code", sync.remote), " ", badge(sync.encrypted ? "Encrypted" : "Not encrypted", "grey")]],
    ["Syncs", sync.auto ? "By itself, after each write" : "Only when you ask"],
    ["Last attempt", timeOr(sync.last_attempt, "Never")],
    ["Last exchange", sync.last_success && `Sent ${count(sync.sent, "row")}, received ${number(sync.received)}`],
    ["Ignored", sync.ignored.map((line) => h("p", line))],
  ];
}

function writerCards(sync, version) {
  const writers = sync.writers.toSorted(
    (a, b) => b.this_machine - a.this_machine || (b.last_push ?? "").localeCompare(a.last_push ?? ""),
  );
  const grid = (some) =>
    h(
      "div.grid",
      some.map((writer) => writerCard(writer, sync, version)),
    );
  const rest = writers.slice(CARDS_SHOWN);
  return [
    grid(writers.slice(0, CARDS_SHOWN)),
    rest.length > 0 && h("details", h("summary", count(rest.length, "earlier writer")), grid(rest)),
  ];
}

function spaceSection({ name, match, projects }, { sync, version }) {
  const own = sync.spaces.find((each) => each.space === name);
  const keys = (list) => list.map((key) => h("div", h("code", key)));
  const pairs = [
    ["Matches", [...keys(match), ...(name === "personal" ? ["Whatever no other space matches"] : [])]],
    ["Projects", projects.length ? keys(projects.map(fullProjectName)) : "None known yet"],
    ...remoteFacts(own),
  ];
  const machines = own.remote && writerCards(own, version);
  return section(`Space ${name}`, {}, h("div.space", h("div.panel", facts(pairs)), machines));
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
    isSynced(sync) &&
    button(
      [icon("sync"), "Sync now"],
      perform(() => post("/sync"), synced),
      "primary",
    ),
  view(status) {
    const { sync, spaces, version, rows } = status;
    if (spaces.length) return [warnings(status), spaces.map((space) => spaceSection(space, status))];
    return [
      warnings(status),
      sync.writers.length
        ? section("Writers", { total: sync.writers.length }, writerCards(sync, version))
        : empty("laptop", "No machine has written yet", "This one appears with its first note."),
      sync.remote && section("Sync", {}, h("div.panel", facts([...remoteFacts(sync), ["Rows here", number(rows)]]))),
    ];
  },
};
