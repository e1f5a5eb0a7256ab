"""The notes and settled questions that bear on a new note or question, and which of them seem to conflict with it.

`note add` runs this, so the code that reads a text's claims is loaded only once there is something to compare.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from amem.base import times
from amem.base.actor import PERSON
from amem.base.privacy.display import SHORT_ID, clip, one_line
from amem.knowledge.conflicts import alternatives, nearby, scope
from amem.knowledge.conflicts.words import Word, content, words_in
from amem.knowledge.notes import queries
from amem.knowledge.notes.live_sources import LiveSources
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.versions import project_family
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store
from amem.work.decisions import summary

if TYPE_CHECKING:
    from amem.knowledge.conflicts.choices import Choice

_COMPARED = 6
# A question may be decided on the strength of this look-up, so it reads more.
_COMPARED_WITH_QUESTION = 24
_SHOWN = 3
_TEXT_BYTES = 400
_SHARE_IN_COMMON = 0.5
# The kinds of note that say what is to be done.
_BINDING = ("decision", "preference", "contract")


@dataclass(eq=False)
class Related:
    """A note, or with the kind `checkpoint` a decided or answered question."""

    id: str
    kind: str
    status: str
    # Cut short if it is long. A question is followed by its choice.
    text: str
    at: str
    by: str
    # Whether it seems to say the opposite. This is judged from the words alone.
    conflicts: bool

    @property
    def short_id(self) -> str:
        return self.id if self.kind == "checkpoint" else self.id[:SHORT_ID]


def _of_note(stored: StoredNote, *, conflicts: bool) -> Related:
    payload, row = stored.payload, stored.row
    text = clip(one_line(_text(payload)), _TEXT_BYTES)
    return Related(
        id=stored.id, kind=payload["kind"], status=stored.status, text=text, at=row["at"], by=row["by"],
        conflicts=conflicts,
    )  # fmt: skip


def _of_question(settled: summary.Settled, *, conflicts: bool) -> Related:
    text = f"{clip(one_line(settled['question']), _TEXT_BYTES // 2)} → {one_line(settled['choice'])}"
    return Related(
        id=settled["id"], kind="checkpoint", status=settled["status"], text=clip(text, _TEXT_BYTES),
        at=times.stamp(settled["at"]), by=settled["by"], conflicts=conflicts,
    )  # fmt: skip


def _text(payload: Mapping[str, Any]) -> str:
    return f"{payload['title']}. {payload['text']}" if payload.get("title") else str(payload["text"])


def _has_much_in_common(first: list[Word], second: list[Word]) -> bool:
    ours, theirs = ({word.stem for word in content(words)} for words in (first, second))
    return len(ours & theirs) >= max(2, _SHARE_IN_COMMON * min(len(ours), len(theirs)))


def _choice(settled: summary.Settled) -> Choice:
    return _read_choice(settled["question"], tuple(settled["options"]), settled["choice"])


@lru_cache(maxsize=128)  # `ask` compares twice: to decide, and then to show what is related
def _read_choice(question: str, options: tuple[str, ...], choice: str) -> Choice:
    from amem.knowledge.conflicts.choices import Choice

    return Choice(question, options, choice)


def _few(found: Sequence[Related]) -> list[Related]:
    """Conflicts first, and equal texts once."""
    by_text: dict[str, Related] = {}
    for each in sorted(found, key=lambda each: not each.conflicts):
        by_text.setdefault(each.text, each)
    return [*by_text.values()][:_SHOWN]


def _is_told_apart(inputs: Mapping[str, Any], settled: summary.Settled) -> bool:
    """The same words under two keys are two questions, as are questions about different files."""
    has_own_key = settled["key"] not in (None, inputs.get("key") or settled["key"])
    is_same_wording = inputs["question"].casefold().split() == settled["question"].casefold().split()
    return (has_own_key and is_same_wording) or not scope.paths_meet(inputs.get("paths", ()), settled["paths"])


class Finder:
    """Looks among what agents are told in one project: for None the one here, and for an empty key, none."""

    def __init__(self, store: Store, projects: Projects, project: str | None) -> None:
        self._db, self._now = store.db(), store.now()
        self._keys = project_family(self._db, project) if project is not None else projects.keys_here()
        self._visible = queries.served_in(self._keys, self._now).for_agents()
        self._sources = LiveSources(store.home, lambda: (projects.repository, projects.keys_here()), store.env, "")

    def _notes(self, where: queries.NoteWhere, wanted: Sequence[str], most: int) -> list[StoredNote]:
        seqs = nearby.best(partial(queries.newest_matches, self._db, where), wanted, most)
        return [queries.at_seq(self._db, seq, self._now) for seq in seqs]

    def _questions(self, wanted: Sequence[str], most: int) -> list[summary.Settled]:
        if not summary.any_asked(self._db):
            return []
        identities = nearby.best(partial(summary.newest_settled_matches, self._db, self._keys), wanted, most)
        return [summary.settled(self._db, identity) for identity in identities]

    def for_note(self, note: StoredNote) -> list[Related]:
        payload = note.payload
        words = words_in(_text(payload))
        wanted = [*dict.fromkeys([*nearby.expressions(words), *nearby.expressions(alternatives.to(words))])]
        notes = self._notes(self._visible.unlike(note), wanted, _COMPARED)
        questions = self._questions(wanted, _COMPARED // 2)
        if not (notes or questions):
            return []
        from amem.knowledge.conflicts.claims import claims_in
        from amem.knowledge.conflicts.compare import claims_conflict

        claims, found = claims_in(words), []
        for other in notes:
            theirs = words_in(_text(other.payload))
            conflicts = scope.notes_meet(payload, other.payload) and claims_conflict(claims, claims_in(theirs))
            is_replaced = other.id in payload.get("would_supersede", ())
            if (conflicts or _has_much_in_common(words, theirs)) and not (is_replaced or self._sources.has_left(other)):
                found.append(_of_note(other, conflicts=conflicts))
        for settled in questions:
            meets = scope.paths_meet(payload.get("paths", ()), settled["paths"])
            conflicts = meets and _choice(settled).conflicts_with(claims)
            if conflicts or _has_much_in_common(words, words_in(f"{settled['question']} {settled['choice']}")):
                found.append(_of_question(settled, conflicts=conflicts))
        return _few(found)

    def _binds(self, payload: Mapping[str, Any], paths: Sequence[str]) -> bool:
        """Whether a note says what is to be done now, in these files."""
        if "profile" in payload:
            from amem.knowledge.profiles import active

            if payload["profile"] != active.key(self._db, self._now):
                return False
        if payload["kind"] == "preference" and scope.reach_of(payload)[0] and not paths:
            return False
        return payload["kind"] in _BINDING and scope.paths_meet(paths, payload.get("paths", ()))

    def _compared(self, inputs: Mapping[str, Any], choice: str, own_id: str) -> Iterator[tuple[Related, int, bool]]:
        """Each that bears on a question, with its clock, and whether the user made the same choice in it."""
        chosen, asked = words_in(choice), words_in(inputs["question"])
        groups = (chosen, words_in(" . ".join(inputs["options"])), asked, alternatives.to([*chosen, *asked]))
        wanted = [*dict.fromkeys(expression for words in groups for expression in nearby.expressions(words))]
        notes = self._notes(self._visible.of_kinds(_BINDING), wanted, _COMPARED_WITH_QUESTION)
        notes += self._notes(self._visible.of_kinds(("finding", "fail")), wanted, _SHOWN)
        questions = [each for each in self._questions(wanted, _COMPARED_WITH_QUESTION) if each["id"] != own_id]
        if not (notes or questions):
            return
        from amem.knowledge.conflicts.claims import claims_in

        ours, words = _read_choice(inputs["question"], tuple(inputs["options"]), choice), [*asked, *chosen]
        for settled in questions:
            is_comparable = choice and not _is_told_apart(inputs, settled)
            verdict = ours.compared_to(_choice(settled)) if is_comparable else "unrelated"
            if verdict != "unrelated" or _has_much_in_common(asked, words_in(settled["question"])):
                is_backed = verdict == "agrees" and settled["status"] != "decided"
                yield _of_question(settled, conflicts=verdict == "conflicts"), settled["clock"], is_backed
        for note in notes:
            theirs = words_in(_text(note.payload))
            binds = bool(choice) and self._binds(note.payload, inputs.get("paths", ()))
            claims = claims_in(theirs) if binds else []
            conflicts = ours.conflicts_with(claims)
            is_backed = not conflicts and note.row["by"] == PERSON and ours.agrees_with(claims)
            if (conflicts or is_backed or _has_much_in_common(words, theirs)) and not self._sources.has_left(note):
                yield _of_note(note, conflicts=conflicts), note.row["clock"], is_backed

    def for_question(self, inputs: Mapping[str, Any], choice: str, own_id: str = "") -> list[Related]:
        """`inputs` is the payload that asks it, and `choice` what was chosen or is recommended.

        Once the user has made the same choice, nothing older conflicts, nor what amem decided.
        """
        found = [*self._compared(inputs, choice, own_id)]
        if backed_at := max((clock for _, clock, is_backed in found if is_backed), default=0):
            for each, clock, _ in found:
                each.conflicts &= clock > backed_at and each.status != "decided"
        return _few([each for each, _, _ in found])
