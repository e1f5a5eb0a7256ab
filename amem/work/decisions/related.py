"""The notes and settled questions that bear on a new note or question, and which of them seem to conflict with it.

`ask` runs this, so the code that reads a text's claims is loaded only once there is something to compare.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from amem.base import times
from amem.base.actor import PERSON
from amem.base.privacy.display import SHORT_ID, clip, one_line
from amem.knowledge.conflicts import alternatives, nearby, scope
from amem.knowledge.conflicts.subject import has_much_in_common
from amem.knowledge.conflicts.words import words_in
from amem.knowledge.notes.live_sources import LiveSources
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store
from amem.work.decisions import summary
from amem.work.decisions.neighbours import Near, Neighbours, text_of

if TYPE_CHECKING:
    from amem.knowledge.conflicts.choices import Choice

# A question may be decided on the strength of this look-up, so it reads more than a note's does.
_COMPARED_WITH_QUESTION = 24
_SHOWN = 3
_TEXT_BYTES = 400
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
    text = clip(one_line(text_of(payload)), _TEXT_BYTES)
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
        self._neighbours = Neighbours(store, projects, project)
        self._sources = LiveSources(store.home, lambda: (projects.repository, projects.keys_here()), store.env, "")

    def for_note(self, near: Near) -> list[Related]:
        from amem.knowledge.conflicts.reworded import Text, texts_conflict

        payload, subject = near.note.payload, near.subject
        ours = Text(subject.words)
        found: list[tuple[float, Related]] = []
        for other, theirs in near.notes:
            conflicts = scope.notes_meet(payload, other.payload) and texts_conflict(ours, Text(theirs.words))
            is_replaced = other.id in payload.get("would_supersede", ())
            if (conflicts or subject.is_close(theirs)) and not (is_replaced or self._sources.has_left(other)):
                found.append((subject.closeness(theirs), _of_note(other, conflicts=conflicts)))
        for settled, theirs in near.questions:
            meets = scope.paths_meet(payload.get("paths", ()), settled["paths"])
            conflicts = meets and _choice(settled).conflicts_with(ours.claims)
            if conflicts or subject.is_close(theirs):
                found.append((subject.closeness(theirs), _of_question(settled, conflicts=conflicts)))
        return _few([each for _, each in sorted(found, key=lambda pair: -pair[0])])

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
        near = self._neighbours
        notes = near.notes(near.visible.of_kinds(_BINDING), wanted, _COMPARED_WITH_QUESTION)
        notes += near.notes(near.visible.of_kinds(("finding", "fail")), wanted, _SHOWN)
        questions = [each for each in near.questions(wanted, _COMPARED_WITH_QUESTION) if each["id"] != own_id]
        if not (notes or questions):
            return
        from amem.knowledge.conflicts.claims import claims_in

        ours, words = _read_choice(inputs["question"], tuple(inputs["options"]), choice), [*asked, *chosen]
        for settled in questions:
            is_comparable = choice and not _is_told_apart(inputs, settled)
            verdict = ours.compared_to(_choice(settled)) if is_comparable else "unrelated"
            if verdict != "unrelated" or has_much_in_common(asked, words_in(settled["question"])):
                is_backed = verdict == "agrees" and settled["status"] != "decided"
                yield _of_question(settled, conflicts=verdict == "conflicts"), settled["clock"], is_backed
        for note in notes:
            theirs = words_in(text_of(note.payload))
            binds = bool(choice) and self._binds(note.payload, inputs.get("paths", ()))
            claims = claims_in(theirs) if binds else []
            conflicts = ours.conflicts_with(claims)
            is_backed = not conflicts and note.row["by"] == PERSON and ours.agrees_with(claims)
            if (conflicts or is_backed or has_much_in_common(words, theirs)) and not self._sources.has_left(note):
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
