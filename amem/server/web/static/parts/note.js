// A note: its line in a list, its sheet with evidence and versions, and its forms.

import { complain, openDialog, openForm, perform, report } from "../lib/acting.js";
import { Failure, get, post, query } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { fullProjectName, projectName, sentence, shortId, when, who } from "../lib/format.js";
import { link, refresh } from "../lib/route.js";
import { badge, button, facts, field, meta, notice, select, text } from "../lib/ui.js";
import { checkoutPicker, chosenCheckouts } from "./checkouts.js";
import { profileBadge, profilePicker } from "./profiles.js";

const KIND_TONES = { finding: "grey", decision: "accent", contract: "blue", fail: "red", preference: "green" };
const ANCHOR_TONES = { unchanged: "green", moved: "blue", changed: "amber", gone: "red" };
export const KINDS = Object.keys(KIND_TONES);

export const textArea = (name, value) =>
  h("textarea", { name, rows: 5, required: true, autofocus: true, dir: "auto" }, value);
export const noteText = (note) => h("div.note-text", note.title && text(note.title, "strong"), text(note.text));

export function noteMeta(note, { status = true, links = false } = {}) {
  return meta(
    badge(sentence(note.kind), KIND_TONES[note.kind]),
    status && note.status !== "active" && badge(sentence(note.status), note.status === "disputed" ? "amber" : "grey"),
    note.stale && badge("Stale", "amber"),
    note.tier === "short" && badge("Short-term", "grey"),
    profileBadge(note.profile),
    projectName(note.project),
    `by ${who(note.by)}`,
    when(note.at),
    note.route && h("code", `${note.topic} → ${note.route}`),
    ...note.paths.slice(0, 2).map((path) => h("code", path)),
    ...note.tags.slice(0, 4).map((tag) => (links ? h("a", { href: link("memory", { tag }) }, `#${tag}`) : `#${tag}`)),
  );
}

/** The ranges count code points, as Python does. */
function highlighted({ snippet, highlights }) {
  const characters = [...snippet];
  let end = 0;
  const pieces = highlights.map(([from, to]) => {
    const before = characters.slice(end, from).join("");
    end = to;
    return [before, h("mark", characters.slice(from, to).join(""))];
  });
  return text([pieces, characters.slice(end).join("")], "span");
}

export function noteCard(note, ...extras) {
  const words = note.snippet
    ? highlighted(note)
    : text([note.title && h("strong", `${note.title}: `), note.text.slice(0, 600)], "span");
  const open = () => openNote(note.id);
  function onkeydown({ key, target, currentTarget }) {
    if (key === "Enter" && target === currentTarget) open();
  }
  return h(
    "article.card.note",
    { key: note.id, tabindex: -1, onkeydown },
    h("button.open", { type: "button", onclick: open }, words),
    noteMeta(note, { links: true }),
    extras,
  );
}

const split = (value, separator) =>
  value
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
const parsed = (given) => ({
  ...given,
  tags: split(given.tags, ","),
  paths: split(given.paths, "\n"),
  profile: given.kind === "preference" ? given.profile : "",
});

function noteFields(note, ...more) {
  return [
    field("Text", textArea("text", note.text)),
    h("div.columns", field("Kind", select({ name: "kind" }, KINDS, note.kind)), more),
    h("div.for-preferences", field("Focus profile", profilePicker(note.profile), "in which alone it holds")),
    h(
      "div.columns",
      field("Title", h("input", { name: "title", value: note.title, autocomplete: "off" }), "optional"),
      field(
        "Tags",
        h("input", { name: "tags", value: note.tags.join(", "), autocomplete: "off" }),
        "with commas between",
      ),
    ),
    field(
      "Files",
      h("textarea", { name: "paths", rows: 2 }, note.paths.join("\n")),
      "one a line, such as src/pay.py:10-40",
    ),
  ];
}

/** A project goes by its last part, unless another has that too. */
export function projectOptions(projects) {
  const last = (key) => fullProjectName(key).split("/").at(-1);
  const name = (key) =>
    projects.some((other) => other.key !== key && last(other.key) === last(key)) ? key : last(key);
  return projects.map(({ key, has_checkout }) => [key, `${name(key)}${has_checkout ? "" : " (no checkout here)"}`]);
}

/** A project's notes are in its space, so only a shared note has a choice of one. */
function placeFields(projects, spaces, { project, space }) {
  const places = [["", "Shared by all projects"], ...projectOptions(projects)];
  const names = spaces.map(({ name }) => [name, name]);
  const spaceField = spaces.length > 1 && field("Space", select({ name: "space" }, names, space));
  function offerSpace(key) {
    if (spaceField) spaceField.hidden = spaceField.querySelector("select").disabled = Boolean(key);
  }
  offerSpace(project);
  const onchange = ({ target }) => offerSpace(target.value);
  return [field("Project", select({ name: "project", onchange }, places, project)), spaceField];
}

const inChosenCheckout = (path) => `${path}?${query(chosenCheckouts())}`;
const loadNote = (id) => get(`/notes/${id}`, chosenCheckouts());

export async function addNote(projects, chosen) {
  const spaces = await get("/spaces").catch(complain);
  if (!spaces || document.querySelector("dialog")) return;
  const project = chosen || projects.find((each) => each.started_here)?.key;
  const content = noteFields(
    { kind: "finding", tags: [], paths: [] },
    placeFields(projects, spaces, { project, space: "personal" }),
  );
  openForm("Add a note", content, "Add note", async (given) =>
    report("Added.", await post(inChosenCheckout("/notes"), parsed(given))),
  );
}

const anchorsOf = (note) => note.evidence.anchors.map(({ anchor }) => anchor);

function newerVersion(note) {
  const files = facts([["Files", anchorsOf(note).join(", ")]]);
  return h("div.quote.newer", h("p.small", "The newer version"), noteMeta(note), noteText(note), files);
}

/** Only what changed is sent. If the note has changed too, saving first shows how, and must then be repeated. */
export async function editNote({ id }) {
  const loaded = await Promise.all([loadNote(id), get("/projects"), get("/spaces")]).catch(complain);
  if (!loaded || document.querySelector("dialog")) return;
  const [note, projects, spaces] = loaded;
  const content = noteFields({ ...note, paths: anchorsOf(note) }, placeFields(projects, spaces, note));
  const comparable = (value) => `${Array.isArray(value) ? value.toSorted() : value}`;
  let lastSeen = note.id;
  async function save(given, form) {
    const changes = Object.entries(parsed(given)).filter(
      ([name, value]) => comparable(value) !== comparable(before[name]),
    );
    const body = { ...Object.fromEntries(changes), if_current: true };
    try {
      report("Saved.", await post(inChosenCheckout(`/notes/${lastSeen}/edit`), body));
    } catch (failure) {
      if (failure.code !== "edited_meanwhile") throw failure;
      const { chain } = await loadNote(lastSeen);
      const newer = await loadNote(chain.findLast(({ status }) => !["forgotten", "superseded"].includes(status)).id);
      lastSeen = newer.id;
      form.querySelector(".newer")?.remove();
      form.querySelector(".dialog-body").prepend(newerVersion(newer));
      form.querySelector(".newer").scrollIntoView({ block: "nearest" });
      form.querySelector("[type=submit]").textContent = "Save over it";
      const hint = "Work its changes into yours. Saving now replaces the fields that you changed.";
      throw new Failure({ ...failure, message: failure.message, hint });
    }
  }
  const dialog = openForm("Edit note", content, "Save", save);
  const before = parsed(Object.fromEntries(new FormData(dialog.querySelector("form"))));
}

/** Only what changed is sent, so an untouched field cannot take back someone else's edit. */
export function editCandidate(note) {
  const content = [
    field("Text", textArea("text", note.text)),
    h(
      "div.columns",
      field("Kind", select({ name: "kind" }, KINDS, note.kind)),
      field("Title", h("input", { name: "title", value: note.title, autocomplete: "off" }), "optional"),
    ),
  ];
  const dialog = openForm("Edit and accept", content, "Accept", async (given) => {
    const changes = Object.entries(given).filter(([name, value]) => value !== before[name]);
    report("Accepted.", await post(`/candidates/${note.id}/accept`, Object.fromEntries(changes)));
  });
  const before = Object.fromEntries(new FormData(dialog.querySelector("form")));
}

export function learnedSource({ how, session, at, quote }) {
  const place = session && ["in session ", h("code", { title: session }, shortId(session))];
  return [meta([how === "failure" ? "Failed " : "Said ", when(at)], place), text(quote)];
}

const restore = (note) => perform(() => post(`/notes/${note.id}/restore`), "Restored.");
export const confirmNote = (note, checkout) =>
  perform(
    () => post(`/notes/${note.id}/confirm?${query({ checkout: checkout?.id })}`),
    `Confirmed as the files are now${checkout ? ` in ${checkout.folder}` : ""}.`,
  );

export const sideOrigin = (side) =>
  side.forgotten_on ? `Forgotten on ${side.forgotten_on}` : `Written on ${side.machine}`;

const mayHaveRival = ({ id, status, sides = [] }) =>
  status === "disputed" && !sides.some((side) => side.id === id && side.forgotten_on);

export const isStillForgotten = (note) => async () => (await get(`/notes/${note.id}`)).status === "forgotten";

/** Earlier versions go too, or one would come back in its place. In a dispute, a rival edit must stay. */
export const forgetNote = (note, message = "Forgotten.") =>
  perform(
    () => post(`/notes/${note.id}/forget`, { chain: !mayHaveRival(note) }),
    message,
    restore(note),
    isStillForgotten(note),
  );

function evidence(note, reopen) {
  const { evidence } = note;
  const anchor = ({ anchor, state, now, stale }) =>
    h(
      "p",
      h("code", anchor),
      " ",
      state === "changed" && !stale
        ? badge("Changed in other ways", "grey")
        : badge(sentence(state), ANCHOR_TONES[state] ?? "grey"),
      now && now !== anchor && [state === "moved" ? " to " : " and moved to ", h("code", now)],
    );
  return facts([
    ["Written", [when(evidence.written), ` by ${who(evidence.agent)}`, evidence.reviewed && ", and accepted by you"]],
    ["Confirmed", evidence.confirmed && [when(evidence.confirmed), ` by ${who(evidence.confirmed_by)}`]],
    ["Project", note.project ? fullProjectName(note.project) : "Shared by all projects"],
    ["Space", note.space !== "personal" && note.space],
    ["Files", evidence.anchors.map(anchor)],
    [
      "Checkout",
      note.paths.length > 0 && note.checkouts.length > 0 && h("div.checkouts", checkoutPicker(note.checkouts, reopen)),
    ],
    [
      "Commit",
      evidence.commit && [h("code", evidence.commit.slice(0, 12)), evidence.branch && ` on ${evidence.branch}`],
    ],
    ["Follows from", note.because && h("code", note.because)],
    ["Imported from", !evidence.learned && evidence.source],
    ["Learned from", evidence.learned?.quote && learnedSource(evidence.learned)],
    ["Reference", note.ref],
    ["Tags", note.tags.join(", ")],
    ["Writer", h("code", evidence.writer)],
    ["Id", h("code", shortId(note.id))],
  ]);
}

const DIFF_LINES = { "-": "span.removed", "+": "span.added", "@": "span.place" };

function changes({ anchor, diff, diff_omitted }) {
  if (!diff) return null;
  const lines = diff.map((line) => h(DIFF_LINES[line[0]], `${line}\n`));
  return [
    h("h3", `Changes to ${anchor}`),
    h("pre.diff", lines),
    diff_omitted > 0 && h("p.small", `Changed lines not shown: ${diff_omitted}.`),
  ];
}

export async function openNote(id) {
  const note = await loadNote(id).catch(complain);
  if (!note || document.querySelector("dialog")) return;
  const version = (each) =>
    h(
      "li",
      meta(
        badge(sentence(each.status), each.id === note.id ? "accent" : "grey"),
        `by ${who(each.by)}`,
        when(each.at),
        ...note.sides.filter((side) => side.id === each.id).map(sideOrigin),
        h("code", shortId(each.id)),
      ),
      noteText(each),
    );
  const content = [
    noteMeta(note),
    noteText(note),
    note.reason && notice("amber", `Stale: ${note.reason}.`),
    note.disputes.map(({ by, reason }) => notice("amber", `Disputed by ${who(by)}: ${reason}`)),
    h("h3", "Evidence"),
    evidence(note, reopen),
    note.evidence.anchors.map(changes),
    h("h3", "Versions"),
    h("ol.rows", note.chain.toReversed().map(version)),
  ];
  const isLive = ["active", "disputed"].includes(note.status);
  function leave() {
    dialog.close();
    dialog.remove(); // at once, since no dialog opens over another
  }
  function reopen() {
    leave();
    refresh();
    openNote(id);
  }
  function edit() {
    leave();
    editNote(note);
  }
  const footer = [
    isLive && button("Forget", forgetNote(note), "danger"),
    isLive && note.stale && button("Still true", confirmNote(note, note.checkouts[0])),
    isLive && button("Edit", edit, "primary"),
    ["forgotten", "archived"].includes(note.status) && button("Restore", restore(note), "primary"),
  ];
  const dialog = openDialog("Note", content, footer, { style: ".sheet" });
}
