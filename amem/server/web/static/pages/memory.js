import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { adjust, link } from "../lib/route.js";
import { actions, button, empty, filter, limitOf, searchBox, showMore, tabs } from "../lib/ui.js";
import { briefView } from "../parts/brief.js";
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

/** A brief is always of one place: by default, the checkout with the most notes. */
function briefProject(projects, params) {
  const [fullest] = projects.toSorted((a, b) => b.has_checkout - a.has_checkout || b.notes - a.notes);
  return params.project ?? fullest?.key ?? OUTSIDE;
}

async function load(params) {
  const projects = await get("/projects");
  const view = viewOf(params);
  const chosen = view === "brief" ? briefProject(projects, params) : params.project;
  const project = chosen === OUTSIDE ? "" : chosen;
  const { q, kind, scope, status, tag, intent } = params;
  const filters = { notes: { q, kind, scope, status, tag, limit: limitOf(params) }, brief: { intent } };
  return { projects, chosen, project, found: await get(`/${view}`, { project, ...filters[view] }) };
}

function notesView(notes, params) {
  const isFiltered = ["q", "kind", "scope", "status", "tag"].some((name) => params[name]);
  const clear = h("a.button", { href: link("memory") }, "Clear filters");
  const total =
    notes.length < limitOf(params) ? count(notes.length, "note") : `The first ${number(notes.length)} notes`;
  return [
    h("p.small", { role: "status" }, notes.length > 0 && `${total}, ${params.q ? "best" : "newest"} first`),
    notes.length > 0 &&
      h(
        "div.list",
        notes.map((note) => noteCard(note)),
      ),
    !notes.length && isFiltered && empty("search", "No note matches", "Try other words, or fewer filters.", clear),
    !notes.length &&
      !isFiltered &&
      empty("layers", "No notes yet", "Add one here, or bring in what you have with `amem import`."),
    showMore(notes.length, params),
  ];
}

function staleView(notes) {
  const advice =
    "A note goes stale when what it names in its files changes or goes. Only checkouts on this machine are checked.";
  const choices = (note) =>
    actions(
      button("Still true", confirmNote(note)),
      button("Edit", () => editNote(note), "quiet"),
      button("Forget", forgetNote(note), "quiet.danger"),
    );
  const stale = (note) => noteCard(note, h("p.reason", `${note.reason}.`), choices(note));
  return notes.length
    ? [h("p.small", advice), h("div.list", notes.map(stale))]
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
          params.tag &&
            button([`#${params.tag}`, icon("close")], () => adjust({ tag: null }), "", { title: "Show any tag" }),
        ],
      ),
      { notes: notesView, stale: staleView, brief: briefView }[view](found, params),
    ];
  },
};
