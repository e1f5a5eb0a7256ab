"""The state of a question: a pure function of the rows about it, in any order."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

from amem.knowledge.notes.fold import reach
from amem.work.decisions.model import Checkpoint, Outcome
from amem.work.decisions.rows import ANSWER, ASK, CHANGE, DECIDE, UNDO
from amem.work.decisions.vocabulary import SOFT_HOLDS, Status, shown_id

Row = Mapping[str, Any]
_ACTIONS = {ASK.op: "decided", DECIDE.op: "decided", ANSWER.op: "answered", CHANGE.op: "changed", UNDO.op: "undone"}


class State:
    """One question, perhaps asked on several machines, and every row that names it."""

    def __init__(self, rows: Iterable[Row], local: Container[str] = ()) -> None:
        self.rows = {row["id"]: row for row in sorted(rows, key=lambda row: (row["clock"], row["id"]))}
        # The ids of the rows that do not sync.
        self.local = {row_id for row_id in self.rows if row_id in local}
        # One that syncs leads, since later rows name the first, and other machines must know it.
        asks = (row for row in self.rows.values() if row["op"] == ASK.op)
        self.asks = sorted(asks, key=lambda row: row["id"] in self.local)
        self.ask_ids = [row["id"] for row in self.asks]
        self.id: str = self.ask_ids[0]
        self.inputs: Row = self.asks[0]["payload"]
        self.holds: list[str] = []
        # The rows whose choice is in force. There are several if machines chose without knowing of each other.
        self.standing: list[Row] = []
        self.status = self._settle()

    def is_own(self, row: Row) -> bool:
        """Whether the row is about this question, rather than a change to a question that this one followed from."""
        return row["op"] == ASK.op or row["payload"]["checkpoint"] in self.ask_ids

    def _saw(self, row_id: str) -> list[str]:
        payload = self.rows[row_id]["payload"] if row_id in self.rows else {}
        return [*payload.get("seen", ()), *filter(None, [payload.get("undoes")])]

    def _not_superseded(self, rows: list[Row]) -> list[Row]:
        overruled = reach((row["id"] for row in rows), self._saw)
        return [row for row in rows if row["id"] not in overruled]

    @property
    def latest(self) -> list[str]:
        """The ids of the most recent outcome rows: the ones that no other row lists in `seen` or undoes."""
        return [row["id"] for row in self._not_superseded([row for row in self.rows.values() if row["op"] != ASK.op])]

    @property
    def changes(self) -> list[Row]:
        """The changes of direction that stand."""
        return [row for row in self.standing if row["op"] == CHANGE.op]

    @property
    def outcome_ids(self) -> list[str]:
        """The ids of all rows but the asks.

        A new row by the user lists them all in `seen`, since a purge may remove one from the middle of the chain.
        """
        return [row["id"] for row in self.rows.values() if row["op"] != ASK.op]

    @property
    def waits_only_on_policy(self) -> bool:
        """Whether the question is waiting, and a change of policy could decide it."""
        return self.status == "asked" and SOFT_HOLDS.issuperset(self.holds)

    def _not_undone(self) -> list[Row]:
        undone = {row["payload"]["undoes"] for row in self.rows.values() if row["op"] == UNDO.op}
        return [row for row in self.rows.values() if row["id"] not in undone]

    def _settle(self) -> Status:
        in_force = self._not_undone()
        # The user's choice overrides any automatic one, whatever either had seen and whatever the clocks say.
        if by_user := self._not_superseded([row for row in in_force if row["op"] in (ANSWER.op, CHANGE.op)]):
            self.standing = [row for row in by_user if self.is_own(row)]
            if not self.standing:
                self.holds = ["taken_back"]
                return "asked"
            if len({row["payload"]["choice"] for row in self.standing}) > 1:
                return "disputed"
            return "changed" if self.changes else "answered"
        holds = list(dict.fromkeys(hold for row in self.asks for hold in row["payload"]["holds"]))
        decided = [row for row in in_force if row["op"] in (ASK.op, DECIDE.op) and "choice" in row["payload"]]
        # If one machine decided it and another found a reason to wait that no setting lifts, the question waits.
        if not decided or not SOFT_HOLDS.issuperset(holds):
            self.holds = holds
            return "asked"
        self.standing = decided
        return "disputed" if len({row["payload"]["choice"] for row in decided}) > 1 else "decided"

    @property
    def choice(self) -> str | None:
        return self.standing[0]["payload"]["choice"] if self.standing and self.status != "disputed" else None

    def _rows_with_words(self, choice: str | None) -> list[Row]:
        """The user's rows whose words go with this choice. They add up, until a later row chooses another."""
        by_user = [row for row in self._not_undone() if row["op"] in (ANSWER.op, CHANGE.op)]
        alike = {row["id"] for row in by_user if self.is_own(row) and row["payload"]["choice"] == choice}
        withdrawn = reach((row["id"] for row in by_user if row["id"] not in alike), self._saw)
        return [row for row in by_user if row["id"] in alike - withdrawn and row["payload"].get("say")]

    @property
    def in_force(self) -> list[Row]:
        """The rows that a copy of the outcome needs: those that stand, and earlier ones whose directions still hold."""
        worded = [row for each in self.standing for row in self._rows_with_words(each["payload"]["choice"])]
        ids = {row["id"] for row in (*self.standing, *worded)}
        return [row for row in self.rows.values() if row["id"] in ids]

    def _words(self, choice: str | None) -> list[str]:
        return list(dict.fromkeys(row["payload"]["say"] for row in self._rows_with_words(choice)))

    def _say(self, choice: str | None) -> str | None:
        """An answer in the user's own words is its own direction, until they add one."""
        words = self._words(choice)
        return "\n".join([each for each in words if each != choice] or words) or None

    def directions_for(self, choice: str | None) -> list[str]:
        """What the user has added to a choice that stands, or to one side of a dispute. Oldest first."""
        return [each for each in self._words(choice) if each != choice]

    @property
    def directions(self) -> list[str]:
        return self.directions_for(self.choice)

    @property
    def say(self) -> str | None:
        return self._say(self.choice)

    @property
    def options(self) -> list[str]:
        """In a dispute, each side is an option too."""
        sides = [row["payload"]["choice"] for row in self.standing if self.status == "disputed"]
        return list(dict.fromkeys([*(option for row in self.asks for option in row["payload"]["options"]), *sides]))

    def _outcome(self, row: Row) -> Outcome:
        payload = row["payload"]
        if not self.is_own(row):
            return Outcome("undone" if row["op"] == UNDO.op else "taken_back", None, None, row["by"], row["at"])
        return Outcome(_ACTIONS[row["op"]], payload.get("choice"), payload.get("say"), row["by"], row["at"])

    def _side(self, row: Row) -> Outcome:
        side = self._outcome(row)
        side.say = self._say(side.choice)
        return side

    def checkpoint(self) -> Checkpoint:
        inputs, author = self.inputs, (self.standing or self.asks)[0]
        outcomes = [row for row in self.rows.values() if row["op"] != ASK.op or "choice" in row["payload"]]
        return Checkpoint(
            id=shown_id(self.id),
            status=self.status,
            question=inputs["question"],
            options=self.options,
            choice=self.choice,
            why=inputs.get("why"),
            by=author["by"],
            classes=sorted({name for row in self.asks for name in row["payload"]["classes"]}),
            holds=self.holds,
            recommend=inputs.get("recommend"),
            say=self.say,
            project=inputs.get("project"),
            paths=inputs.get("paths", []),
            key=inputs.get("key"),
            because=shown_id(inputs["because"]) if "because" in inputs else None,
            at=author["at"],
            sides=[self._side(row) for row in self.standing] if self.status == "disputed" else [],
            history=[self._outcome(row) for row in outcomes],
            directions=self.directions,
        )
