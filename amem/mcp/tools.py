"""The MCP tools. An agent reads and proposes: no tool accepts, forgets or purges."""

from collections.abc import Callable
from inspect import cleandoc
from typing import Any, NamedTuple, get_type_hints

from pydantic import TypeAdapter

from amem.attention.routing.model import Routed
from amem.errors import RefusedError
from amem.knowledge.history.model import Turn
from amem.mcp.arguments import (
    Arguments,
    AskArguments,
    BriefArguments,
    DecideArguments,
    DecisionsArguments,
    PushArguments,
    RememberArguments,
    SearchArguments,
    ShowArguments,
)
from amem.mcp.results import (
    AskResult,
    CheckpointResult,
    CommitResult,
    DecisionsResult,
    NoteResult,
    RememberResult,
    SearchResult,
    ShowResult,
    TurnResult,
)
from amem.mcp.tasks import amem_task
from amem.memory import Memory
from amem.recall.brief.model import Brief
from amem.work.decisions.model import Checkpoint

INSTRUCTIONS = (
    "amem is the user's memory across their agents and machines. Search it before you decide something that may have "
    "been decided, or debug what may have failed before. Remember what a later session could not learn from the code."
)
_HIT_BYTES = 700
_MOST_TURNS = 5
_MOST_COMMITS = 3
_QUESTION_BYTES = 4000
_PAGE_CHARACTERS = 8000
_MOST_VERSIONS = 20
_CONFLICTS = " It seems to conflict with what is marked in `related`. Tell the user, unless both hold."
_OUTCOMES = {
    "queued": "Queued for the user's review. Until then it is on this machine only, marked unreviewed.",
    "stored": "Stored: the user lets this skip review.",
    "known": "Already recorded, so nothing was added.",
    "rejected": "The user rejected this before, so it was not queued again.",
}


def amem_brief(memory: Memory, given: BriefArguments) -> Brief:
    """Get the user's preferences and the notes that matter most for a task in this project."""
    return memory.recall.brief(given.intent, paths=given.paths)


def amem_search(memory: Memory, given: SearchArguments) -> SearchResult:
    """Search the user's notes (decisions, findings, failures), questions, conversations and git commits, best first."""
    common: dict[str, Any] = {"since": given.since, "all_projects": given.all_projects}
    for_notes: dict[str, Any] = {"kind": given.kind or (), "paths": given.paths, "tags": given.tags}
    hits = memory.recall.search(given.query, limit=given.limit, **common, **for_notes)
    most_turns = min(given.limit, _MOST_TURNS)
    turns = [] if any(for_notes.values()) else memory.history.search(given.query, limit=most_turns, **common)
    checkpoints = memory.recall.search_checkpoints(given.query, limit=most_turns, **common, **for_notes)
    wanted = 0 if given.kind or given.tags else min(given.limit, _MOST_COMMITS)
    commits = memory.commits.good_matches(given.query, wanted, paths=given.paths, since=given.since)
    return SearchResult(
        [NoteResult.of(hit, hit.text if len(hit.text.encode()) <= _HIT_BYTES else hit.snippet) for hit in hits],
        [TurnResult.of(turn, turn.snippet) for turn in turns],
        [CheckpointResult.of(memory.decisions.get(hit.id), _HIT_BYTES) for hit in checkpoints],
        [CommitResult.of(hit, _HIT_BYTES) for hit in commits],
    )


def amem_show(memory: Memory, given: ShowArguments) -> ShowResult:
    """Read a note, a question or a conversation turn in full. A superseded id leads to the current version."""
    found = memory.look_up(given.id)
    if isinstance(found, Checkpoint):
        return ShowResult(None, None, None, [], checkpoint=CheckpointResult.of(found, _QUESTION_BYTES))
    end = given.offset + _PAGE_CHARACTERS
    page, next_offset = found.text[given.offset : end], end if end < len(found.text) else None
    if isinstance(found, Turn):
        return ShowResult(None, TurnResult.of(found, page), next_offset, [])
    return ShowResult.of(found, page, next_offset, [v.id for v in found.chain[-_MOST_VERSIONS:]])


def amem_remember(memory: Memory, given: RememberArguments) -> RememberResult:
    """Propose a lasting note for the user to review. Not for secrets, task progress or what the code already says."""
    if memory.projects.is_off():
        hint = (
            "Go on without it. Only the user can switch it on again, with `amem project on` or by unsetting AMEM_OFF."
        )
        raise RefusedError("project_off", "The user has switched amem off here, so nothing was kept.", hint)
    proposal = memory.review.propose(**given.model_dump(exclude={"cwd"}, exclude_defaults=True))
    note = proposal.note
    related = [] if proposal.outcome == "rejected" else memory.recall.related(note)
    message = _OUTCOMES[proposal.outcome] + _CONFLICTS * any(each.conflicts for each in related)
    return RememberResult(proposal.outcome, note.id, note.status, note.project, message, related)


def _ask_result(memory: Memory, checkpoint: Checkpoint) -> AskResult:
    waits = "It waits for the user: do not act on it, and go on with other work. A later result brings the answer."
    goes = f"Go ahead with `choice`. Give {checkpoint.id} as `because`, and in the messages of commits that follow."
    result = CheckpointResult.of(checkpoint, _QUESTION_BYTES)
    if "conflict" in checkpoint.holds:
        waits += " The recommendation seems to conflict with what is marked in `related`, which stands until then."
    message = waits if checkpoint.choice is None else goes
    return AskResult(**vars(result), message=message, related=memory.decisions.related(checkpoint.id))


def amem_ask(memory: Memory, given: AskArguments) -> AskResult:
    """Ask a question instead of stalling. It is decided as you recommend if the user's policy allows, or else waits."""
    return _ask_result(memory, memory.decisions.ask(**given.model_dump(exclude={"cwd"}, exclude_defaults=True)))


def amem_decide(memory: Memory, given: DecideArguments) -> AskResult:
    """Record your own pick before you act on it, so that the user can overturn it. The policy may make it wait."""
    return _ask_result(memory, memory.decisions.decide(**given.model_dump(exclude={"cwd"}, exclude_defaults=True)))


def amem_decisions(memory: Memory, given: DecisionsArguments) -> DecisionsResult:
    """List waiting, decided and answered questions, newest first."""
    listed = memory.decisions.list(**given.model_dump(exclude={"cwd"}))
    return DecisionsResult([CheckpointResult.of(checkpoint, _HIT_BYTES) for checkpoint in listed])


def amem_push(memory: Memory, given: PushArguments) -> Routed:
    """Report an event, and learn whether it deserves the user's attention. Tell them only if `route` is interrupt."""
    return memory.routing.push(**given.model_dump(exclude={"cwd"}, exclude_defaults=True))


def with_news(schema: dict[str, Any]) -> dict[str, Any]:
    """Add the optional field `news`, which any result may have, to a result's schema."""
    news = {
        "type": "string",
        "description": "Answers, changes and profile switches that this session has not been told.",
    }
    return {**schema, "properties": {**schema["properties"], "news": news}}


def _minimal_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Strip titles, empty defaults and null unions: words cost the model context, and some hosts reject the unions."""
    fields = {}
    for name, field in schema["properties"].items():
        field = {**field.get("anyOf", [{}])[0], **field}
        empty = ["default"] * (not field.get("default"))
        fields[name] = {key: value for key, value in field.items() if key not in ("title", "anyOf", *empty)}
    return {**{key: value for key, value in schema.items() if key != "title"}, "properties": fields}


class Tool(NamedTuple):
    run: Callable[[Memory, Any], object]
    title: str
    read_only: bool
    idempotent: bool = True

    @property
    def description(self) -> str:
        return cleandoc(self.run.__doc__ or "")

    @property
    def arguments_type(self) -> type[Arguments]:
        shape: type[Arguments] = get_type_hints(self.run)["given"]
        return shape

    @property
    def result_type(self) -> Any:
        return get_type_hints(self.run)["return"]

    def input_schema(self) -> dict[str, Any]:
        return _minimal_schema(self.arguments_type.model_json_schema())

    def output_schema(self) -> dict[str, Any]:
        return with_news(TypeAdapter(self.result_type).json_schema(mode="serialization"))


TOOLS = {
    tool.run.__name__: tool
    for tool in (
        Tool(amem_brief, "Brief", read_only=True),
        Tool(amem_search, "Search memory", read_only=True),
        Tool(amem_show, "Show a note", read_only=True),
        Tool(amem_remember, "Remember", read_only=False),
        Tool(amem_ask, "Ask", read_only=False),
        Tool(amem_decide, "Decide", read_only=False),
        Tool(amem_decisions, "List questions", read_only=True),
        Tool(amem_task, "Tasks", read_only=False, idempotent=False),
        Tool(amem_push, "Push an event", read_only=False, idempotent=False),
    )
}
