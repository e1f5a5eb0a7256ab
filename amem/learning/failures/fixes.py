"""Following a failed command through its session, to what overcame each of its errors."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from os.path import splitext

from amem.learning.failures import calls
from amem.learning.failures.calls import Call
from amem.learning.failures.explanation import Explanation, explain
from amem.learning.failures.signature import Error, errors_in, has_red_test
from amem.learning.session import Command, Edit, Reply, Step

_STEPS_FOLLOWED = 60
# A changed command comes at once. Later, a similar one is other work.
_COMMANDS_TO_A_VARIANT = 4
# With more than these in between, nobody can tell which one helped.
_MOST_REMEDIES = 3
# Code that is half written: a name that is not there yet or no longer used, or broken syntax.
_UNFINISHED = re.compile(
    r"(?i)undefined(?! reference)|undeclared|redeclared|not defined|cannot find (?:name|value|symbol|function|type)"
    r"|and not used|is unused|but unused|syntax ?error|^expected |could not import|indentationerror"
)
# Where the shell stands and what two branches hold differ each time.
_CIRCUMSTANCE = re.compile(r"\bcd:|CONFLICT \(|\[Request interrupted")


@dataclass
class Fix:
    # The command that showed the error to be gone, and whether it differs from the one that failed.
    passed: Command
    is_changed: bool = False
    remedies: list[Command] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    explanation: Explanation | None = None

    @property
    def worth(self) -> tuple[bool, int, int]:
        """A command can be run again as it is, which edits cannot. Of two commands, the shorter is plainer."""
        return not self.edits, self.explanation.worth if self.explanation else 0, -len(self.passed.line)


@dataclass
class Failure:
    command: Command
    error: Error
    fix: Fix | None


def _is_in(error: Error, edit: Edit) -> bool:
    return bool(error.file) and edit.path.replace("\\", "/").endswith(error.file.replace("\\", "/").lstrip("./"))


def _may_mend(error: Error, edit: Edit) -> bool:
    """A linter's finding goes with an edit to its file or to settings. Other code that was edited is other work."""
    is_finding = error.rule and error.file
    return not is_finding or _is_in(error, edit) or splitext(edit.path)[1] != splitext(error.file)[1]


def _report(steps: Sequence[Step]) -> list[Reply]:
    """What the agent said on seeing the command pass, before it did anything else."""
    return [step for step in steps[1:2] if isinstance(step, Reply)]


class _Attempt:
    """What followed one error of one command."""

    def __init__(self, command: Command, error: Error, others: list[Error], own_calls: list[Call]) -> None:
        self._command, self._error, self._others, self._calls = command, error, others, own_calls
        self._failed = calls.culprit(own_calls, error.line, command.output)
        self._is_test = not error.rule and has_red_test(command.output)
        self._edits: list[Edit] = []
        # What the agent said before its first edit, and after it.
        self._at_once: list[Reply] = []
        self._later: list[Reply] = []
        self._between: list[Command] = []

    def follow(self, steps: Sequence[Step]) -> Fix | None:
        for position, step in enumerate(steps):
            if isinstance(step, Edit):
                self._edits.append(step)
            elif isinstance(step, Reply):
                (self._later if self._edits else self._at_once).append(step)
            elif isinstance(step, Command) and step.failed is not None:
                theirs = calls.calls_in(step.line)
                is_same = self._failed in theirs
                variant = None if is_same else self._variant_among(theirs)
                if (is_same or variant) and self._is_gone(step):
                    self._later += _report(steps[position:])
                    return self._by_variant(step, variant) if variant else self._by_rerun(step, theirs)
                if is_same and any(each.signature == self._error.signature for each in errors_in(step.output)):
                    return None  # that failure is followed in its turn
                self._between.append(step)
        return None

    def _is_gone(self, later: Command) -> bool:
        """A pipe hides an exit code, so the output counts too. A command that still fails may have got further."""
        error, left = self._error, errors_in(later.output)
        if any(each.signature == error.signature for each in left):
            return False
        if not later.failed:
            return True
        if error.file:
            return bool(error.rule and left) and all(each.rule for each in left)
        has_reached_the_code = has_red_test(later.output) or any(each.file for each in left)
        return has_reached_the_code and not (self._edits or self._is_test)

    def _variant_among(self, theirs: list[Call]) -> Call | None:
        if len(self._between) >= _COMMANDS_TO_A_VARIANT or self._edits:
            return None
        new = (call for call in theirs if call not in self._calls)
        found = (call for call in new if calls.is_variant(self._failed, call, self._error.line))
        is_check = self._is_test or self._error.file
        return next((call for call in found if not (is_check and calls.narrows(self._failed, call))), None)

    def _explanation(self) -> Explanation | None:
        # Other errors that point at no code are the same trouble in more words.
        others = self._others if self._error.file else []
        return explain(self._error, others, self._at_once, self._later, self._command.output)

    def _may_help(self, call: Call) -> bool:
        # git, or a program that is given the faulty file, only changes the code by other means.
        changes_code = bool(self._error.file) and (self._error.file in call or call[0] == "git")
        return not (changes_code or calls.only_looks(call))

    def _remedies(self) -> list[Command]:
        def is_remedy(command: Command) -> bool:
            theirs = calls.calls_in(command.line)
            is_retry = any(call[:2] == self._failed[:2] and calls.is_variant(self._failed, call, "") for call in theirs)
            is_script = "<<" in command.line or command.line.startswith("for ")
            return not (command.failed or is_retry or is_script) and any(map(self._may_help, theirs))

        return [*filter(is_remedy, self._between)]

    def _by_variant(self, passed: Command, variant: Call) -> Fix | None:
        remedies = self._remedies()
        if calls.is_typo(self._failed, variant) or len(remedies) > 1:
            return None
        is_alone = sum(call not in self._calls and self._may_help(call) for call in calls.calls_in(passed.line)) <= 1
        if is_alone and calls.has_other_target(self._failed, variant, self._error.line):
            return None
        return Fix(passed, True, remedies, [], self._explanation())

    def _by_edits(self, passed: Command) -> Fix | None:
        error, explanation, remedies = self._error, self._explanation(), self._remedies()
        if self._is_test or _UNFINISHED.search(error.line) or not any(_may_mend(error, edit) for edit in self._edits):
            return None
        # That an error in the code went when the code was edited is no news. Only the agent's words can be.
        if not explanation and (error.file or len({edit.path for edit in self._edits}) > _MOST_REMEDIES):
            return None
        own = [edit for edit in self._edits if _is_in(error, edit)] if self._others else []
        is_part_of_it = len(remedies) == 1 and not error.rule
        return Fix(passed, False, remedies if is_part_of_it else [], own or self._edits, explanation)

    def _by_rerun(self, passed: Command, theirs: list[Call]) -> Fix | None:
        if self._edits:
            return self._by_edits(passed)
        remedies, explanation = self._remedies(), self._explanation()
        before = theirs[: theirs.index(self._failed)]
        is_prepared = any(call not in self._calls and self._may_help(call) for call in before)
        is_moved = _folder(passed.line) not in ("", _folder(self._command.line))
        if len(remedies) > _MOST_REMEDIES or not (remedies or is_prepared or is_moved):
            return None  # nothing tells what helped, or it passed by itself
        return Fix(passed, is_prepared or is_moved, remedies, [], explanation)


def _folder(line: str) -> str:
    """Where the line goes first, if that is a part of the project and not just the way back to it."""
    found = re.match(r"cd ([^\s/~$\"'.][^\s;]*)", line)
    return found[1] if found else ""


def failures_in(steps: Sequence[Step]) -> Iterator[Failure]:
    for position, step in enumerate(steps):
        if not (isinstance(step, Command) and step.failed) or _CIRCUMSTANCE.search(step.output):
            continue
        errors, own_calls = errors_in(step.output), calls.calls_in(step.line)
        for error in errors if own_calls else ():
            attempt = _Attempt(step, error, [other for other in errors if other is not error], own_calls)
            yield Failure(step, error, attempt.follow(steps[position + 1 : position + 1 + _STEPS_FOLLOWED]))
