import { openConfirmation, openForm, perform, report } from "../lib/acting.js";
import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { command, count, number, projectName, sentence, when, who, withCode } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import {
  actions,
  badge,
  button,
  card,
  empty,
  field,
  input,
  limitOf,
  meta,
  notice,
  section,
  select,
  showMore,
  text,
} from "../lib/ui.js";
import { disputeCard } from "../parts/dispute.js";
import { editCandidate, noteMeta, noteText, textArea } from "../parts/note.js";

const keyed = (key) => ({ "data-key": key, "aria-keyshortcuts": key });
const hint = (key) => h("kbd", { "aria-hidden": true }, key);

const warning = (risks) => risks.length > 0 && notice("red", `Take care: ${risks.join("; ")}.`);
const risksOf = (question, choice) => [
  ...question.risks,
  ...(Object.hasOwn(question.option_risks, choice) ? question.option_risks[choice] : []),
];

function answerInWords(question) {
  const options = [["", "None of them"], ...question.options.map((option) => [option, option])];
  const warned = h("div", { role: "status" }, warning(question.risks));
  const onchange = ({ target }) => warned.replaceChildren(warning(risksOf(question, target.value)) || "");
  const content = [
    text(question.question),
    question.options.length > 0 && field("Option", select({ name: "choice", onchange }, options)),
    field("Your answer or direction", textArea("say")),
    warned,
  ];
  openForm("Answer in your own words", content, "Answer", async (given) => {
    report("Answered.", await post(`/decisions/${question.id}/answer`, { ...given, choice: given.choice || null }));
  });
}

function confirmAnswer(question, choice) {
  const content = [
    text(question.question),
    h("p", "Your answer: ", text(choice, "strong")),
    warning(risksOf(question, choice)),
    h("p.small", "An agent may act on it at once."),
  ];
  openConfirmation("Confirm this answer", content, "Confirm answer", async () => {
    report(`Answered: ${choice}`, await post(`/decisions/${question.id}/answer`, { choice }));
  });
}

function option(question, choice, index) {
  const key = index < 9 ? String(index + 1) : null;
  const side = question.sides.find((each) => each.choice === choice);
  const onclick = risksOf(question, choice).length
    ? () => confirmAnswer(question, choice)
    : perform(() => post(`/decisions/${question.id}/answer`, { choice }), `Answered: ${choice}`);
  return h(
    "button.option",
    { type: "button", key: choice, onclick, ...keyed(key) },
    key && hint(key),
    text(choice, "span"),
    Object.hasOwn(question.option_risks, choice) && badge("Tier 0", "red"),
    side
      ? badge(`Chosen by ${who(side.by)}`, "amber")
      : choice === question.recommend && badge("Recommended", "accent"),
  );
}

function sideDirections({ sides }) {
  const directed = new Map(sides.filter(({ say, choice }) => say && say !== choice).map((each) => [each.choice, each]));
  return [...directed.values()].map(({ choice, say }) =>
    h("div.quote", h("p.small", `Your direction with “${choice}”`), text(say)),
  );
}

function questionCard(question) {
  const reasons = question.status === "disputed" ? ["two machines decided it differently"] : question.reasons;
  const content = card(
    question.id,
    question.question,
    meta(
      question.tier0 && badge("Tier 0", "red"),
      question.irreversible && badge("Irreversible", "red"),
      question.cost > 0 && badge(`Costs ${number(question.cost)}`, "amber"),
      question.status === "disputed" && badge("Disputed", "amber"),
      question.status === "asked" && `Asked by ${who(question.by)}`,
      projectName(question.project),
      when(question.at),
      h("code", question.id),
    ),
    text(question.question, "h3"),
    question.why && h("div.muted", text(question.why)),
    question.options.length > 0 &&
      h(
        "div.options",
        question.options.map((each, index) => option(question, each, index)),
      ),
    sideDirections(question),
    h(
      "div.card-foot",
      h("p.small", `Waits because ${reasons.join("; ")}.`),
      button("Answer in your own words", () => answerInWords(question), "quiet"),
    ),
  );
  content.classList.add("question");
  content.dataset.id = question.id;
  return content;
}

function takeRecommendations(questions) {
  const taken = questions.filter((question) => question.may_take);
  const left = questions.length - taken.length;
  const row = (question) =>
    h("li", text(question.question), h("p.choice", icon("check"), text(question.recommend, "span")));
  const which = "Tier 0, irreversible, costly, in dispute or conflict, or with nothing recommended";
  const rest = `${count(left, "question")} will still wait: ${which}.`;
  const content = [h("ul.rows", taken.map(row)), left > 0 && h("p.small", rest)];
  openForm("Take the recommendations", content, `Answer ${count(taken.length, "question")}`, async () => {
    const done = await post("/decisions/take-recommendations", { ids: taken.map(({ id }) => id) });
    report(`Answered ${count(done.result.length, "question")}.`, done);
  });
}

function candidateCard(note) {
  const accept = () => post(`/candidates/${note.id}/accept`, {});
  const restore = perform(() => post(`/notes/${note.id}/restore`), "It waits for review again.");
  const isRejected = async () => (await get(`/notes/${note.id}`)).status === "rejected";
  const reject = perform(() => post(`/candidates/${note.id}/reject`), "Rejected.", restore, isRejected);
  const related = (label, notes) => notes.map((other) => h("div.quote", h("p.small", label), noteText(other)));
  return card(
    note.id,
    note.title ?? note.text.slice(0, 80),
    noteMeta(note, { status: false }),
    noteText(note),
    related("Would replace", note.supersedes),
    related("Similar to", note.similar),
    actions(
      button(["Accept", hint("a")], perform(accept, "Accepted."), "", keyed("a")),
      button(["Reject", hint("r")], reject, "", keyed("r")),
      button("Edit first", () => editCandidate(note), "quiet"),
    ),
  );
}

function approveWithCommand(task) {
  const accept = input("accept", { required: true, autofocus: true, placeholder: "pytest -q" });
  const about =
    "It runs on this machine, without a shell. The task is done only if it passes; with none, you have the last word.";
  const content = [
    text(task.title),
    field("Acceptance command", accept),
    h("p.small", about),
    !task.project && whereItRuns(task),
  ];
  openForm("Approve with a check", content, "Approve", async (given) => {
    report("Approved.", await post(`/tasks/${task.id}/approve`, given));
  });
}

function whereItRuns({ id }) {
  return h(
    "p.small",
    withCode(`With no project, it runs in amem's home. For another folder, run \`amem task approve ${id}\` there.`),
  );
}

function attempt({ number, what, output }) {
  const summary = `Attempt ${number}: ${what}`;
  return output ? h("details", h("summary", summary), h("pre", output)) : h("p.small", summary);
}

function proposedBy({ id, source, topic, summary, detail }, title) {
  return h(
    "div.quote",
    meta(`Source: ${source}`, h("code", topic), h("code", id)),
    summary !== title && text(summary),
    detail && (detail.length > 400 ? h("details", h("summary", "Detail"), h("pre", detail)) : text(detail)),
  );
}

function taskCard(task, event) {
  const call = (verb, message, body) => perform(() => post(`/tasks/${task.id}/${verb}`, body), message);
  const isReported = ["unverified", "conflict"].includes(task.status);
  const labels = { proposed: "Proposed", unverified: "Reported done", conflict: "Results conflict" };
  const outcome = (each) =>
    h(
      "div.side",
      { key: each.id },
      meta(sentence(who(each.by)), when(each.at), each.commit && h("code", each.commit.slice(0, 12))),
      text(each.result ?? "No result was given."),
      actions(button("Accept as done", call("accept", "Accepted.", { outcome: each.id }))),
    );
  const isProposed = task.status === "proposed";
  return card(
    task.id,
    task.title,
    meta(
      badge(task.handover ? "Handed over to you" : (labels[task.status] ?? "Command to approve"), "blue"),
      !event && `From ${who(task.by)}`,
      projectName(task.project),
      when(task.at),
      h("code", task.id),
    ),
    text(task.title, "h3"),
    event && proposedBy(event, task.title),
    task.handover && text(task.handover),
    task.attempts.map(attempt),
    task.accept.length > 0 &&
      h(
        "div.quote",
        h("p.small", "Its acceptance command, which runs on this machine as you"),
        h("pre", command(task.accept)),
      ),
    task.accept.length > 0 && !task.project && !isReported && whereItRuns(task),
    isReported && h("div.sides", task.outcomes.filter(({ status }) => status !== "cancelled").map(outcome)),
    actions(
      task.handover
        ? [
            button("Try again", call("retry", "It will be tried again.")),
            button("Accept as done", call("accept", "Accepted.")),
          ]
        : !isReported && button(isProposed ? "Approve" : "Allow the command", call("approve", "Approved.")),
      isProposed && button("Approve with a check", () => approveWithCommand(task), "quiet"),
      button("Cancel task", call("cancel", "Cancelled."), "quiet.danger"),
    ),
  );
}

export default {
  path: "needs-you",
  title: "Needs you",
  about: "What your agents cannot settle without you.",
  icon: "inbox",
  key: "n",
  count: "needs_you",
  focus: ({ question }) => `.card.question${question ? `[data-id="${CSS.escape(question)}"]` : ""}`,
  load: (params) => get("/inbox", { limit: limitOf(params) }),
  action: ({ questions }) =>
    questions.some((question) => question.may_take) &&
    button([icon("check"), "Take the recommendations"], () => takeRecommendations(questions), "primary"),
  view({ questions, candidates, unreviewed, disputes, tasks, task_events }, params) {
    const sections = [
      ["Questions", questions.length, questions.map(questionCard)],
      [
        "To review",
        unreviewed,
        [candidates.map(candidateCard), unreviewed > candidates.length && showMore(candidates.length, params)],
      ],
      ["Disputes", disputes.length, disputes.map(disputeCard)],
      ["Tasks", tasks.length, tasks.map((task) => taskCard(task, task_events[task.id]))],
    ].filter(([, total]) => total);
    if (sections.length) return sections.map(([title, total, cards]) => section(title, { total }, cards));
    return empty(
      "check",
      "Nothing needs you",
      "Questions, proposed notes, disputes and tasks appear here as they arrive.",
    );
  },
};
