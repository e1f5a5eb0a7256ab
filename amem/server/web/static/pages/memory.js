import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { adjust, link } from "../lib/route.js";
import { actions, button, empty, filter, limitOf, searchBox, showMore, tabs } from "../lib/ui.js";
import { briefView } from "../parts/brief.js";
import { checkoutLines, chosenCheckouts, folderLabel } from "../parts/checkouts.js";
import { isDated, listingControls, listingQuery, moreOf, totalLine } from "../parts/listing.js";
import { KINDS, addNote, confirmNote, editNote, forgetNote, noteCard, projectOptions } from "../parts/note.js";

const VIEWS = { notes: "Notes", stale: "Stale", brief: "Brief" };
const STATUSES = [["", "Live"], "disputed", "archived", "forgotten", "superseded", "expired", ["all", "Any status"]];
const SCOPES = [
  ["", "Any scope"],
  ["project", "Project only"],
  ["shared", "Shared only"],
];
const OUTSIDE = "none";
const viewOf = (params) => (Object.hasOwn(VIEWS, params.view) ? params.view : "notes");

/** A brief is always of one place: by default the server's own checkout, or else the one with the most notes. */
function briefProject(projects, params) {
  const [fullest] = projects.toSorted(
    (a, b) => b.started_here - a.started_here || b.has_checkout - a.has_checkout || b.notes - a.notes,
  );
  return params.project ?? fullest?.key ?? OUTSIDE;
}

async function load(params) {
  const projects = await get("/projects", chosenCheckouts());
  const view = viewOf(params);
  const chosen = view === "brief" ? briefProject(projects, params) : params.project;
  const project = chosen === OUTSIDE ? "" : chosen;
  const { q, kind, scope, status, tag, intent } = params;
  const filters = { notes: { q, kind, scope, status, tag, ...listingQuery(params) }, brief: { intent } };
  return {
    projects,
    chosen,
    project,
    found: await get(`/${view}`, { project, ...filters[view], ...chosenCheckouts() }),
  };
}

function notesView(notes, params) {
  const isFiltered = isDated(params) || ["q", "kind", "scope", "status", "tag"].some((name) => params[name]);
  const clear = h("a.button", { href: link("memory") }, "Clear filters");
  const found = count(notes.length, "note");
  const matches = notes.length < limitOf(params) ? `${found}, best first` : `The best ${found}`;
  const isSearch = notes.total === undefined;
  return [
    notes.length > 0 &&
      (isSearch ? h("p.small", { role: "status" }, matches) : totalLine(notes.length, notes.total, "note")),
    notes.length > 0 &&
      h(
        "div.list",
        notes.map((note) => noteCard(note)),
      ),
    !notes.length && isFiltered && empty("search", "No note matches", "Try other words, or fewer filters.", clear),
    !notes.length &&
      !isFiltered &&
      empty("layers", "No notes yet", "Add one here, or bring in what you have with `amem import`."),
    isSearch ? showMore(notes.length, params) : moreOf(notes.length, notes.total, params),
  ];
}

function staleView(notes) {
  const advice =
    "A note goes stale when what it names in its files changes or goes. Only checkouts on this machine are checked.";
  const choices = (note) =>
    actions(
      button("Still true", confirmNote(note, note.checkout)),
      button("Edit", () => editNote(note), "quiet"),
      button("Forget", forgetNote(note), "quiet.danger"),
    );
  const stale = (note) =>
    noteCard(
      note,
      h("p.reason", `${note.reason}.`),
      h("p.small", "In ", h("code", folderLabel(note.checkout))),
      choices(note),
    );
  return notes.length
    ? [h("p.small", advice), totalLine(notes.length, notes.length, "stale note"), h("div.list", notes.map(stale))]
    : empty("check", "Nothing is stale", advice);
}

export default {
  path: "memory",
  title: "Memory",
  about: "What your agents know, and why they believe it.",
  icon: "layers",
  key: "m",
  load,
  action: ({ projects, project }) => button([icon("plus"), "Add note"], () => addNote(projects, project), "primary"),
  view({ projects, chosen, project, found }, params) {
    const view = viewOf(params);
    const anywhere = view === "brief" ? [OUTSIDE, "Outside any project"] : ["", "All projects"];
    // Without a project, only those that need a choice or, where staleness is the subject, that could not be checked.
    const isNotable = ({ checkouts, notes }) =>
      notes > 0 && (checkouts.length > 1 || (view === "stale" && !checkouts.length));
    const named = projects.filter((each) => (project ? each.key === project : view !== "brief" && isNotable(each)));
    return [
      tabs(VIEWS, view, { project: params.project && project }),
      h(
        "div.toolbar",
        view === "notes" && searchBox("q", "Search memory", params),
        view === "brief" && searchBox("intent", "Rank it for a task, such as “fix refunds”", params),
        filter("project", "Project", [anywhere, ...projectOptions(projects)], { project: chosen }),
        view === "notes" && [
          filter("kind", "Kind", [["", "Any kind"], ...KINDS], params),
          filter("scope", "Scope", SCOPES, params),
          filter("status", "Status", STATUSES, params),
          listingControls(params, { ordered: !params.q?.trim() }),
          params.tag &&
            button([`#${params.tag}`, icon("close")], () => adjust({ tag: null }), "", { title: "Show any tag" }),
        ],
      ),
      checkoutLines(named),
      { notes: notesView, stale: staleView, brief: briefView }[view](found, params),
    ];
  },
};
