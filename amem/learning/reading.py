"""Reading a transcript of Claude Code or Codex as a session."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from amem.base.actor import PERSON
from amem.errors import InputError
from amem.knowledge.history import transcripts
from amem.knowledge.history.prompts import typed
from amem.knowledge.history.transcripts import Record, part, string
from amem.learning.session import Answer, Command, Edit, Prompt, Reply, Session, Step, Summary

_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_LINES_TO_DATE = 20
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code -?\d+")


def _blocks(record: Record) -> list[Record]:
    content = part(record, "message").get("content")
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def _result_text(block: Record) -> str:
    content = block.get("content")
    if not isinstance(content, list):
        return string(block, "content")
    return "\n".join(string(each, "text") for each in content if isinstance(each, dict))


def _answers(questions: Any, result: str, given: Record) -> Iterator[tuple[str, list[str], str]]:
    """Claude Code has the answers as data or, in older transcripts, only in the text `"question"="answer", …`."""
    for asked in (each for each in questions if isinstance(each, dict)) if isinstance(questions, list) else ():
        question, options = string(asked, "question"), asked.get("options")
        labels = (
            [string(each, "label") for each in options if isinstance(each, dict)] if isinstance(options, list) else []
        )
        answer = string(given, question) or re.split(r'"(?:, "|\. |\.?$)', result.partition(f'"{question}"="')[2])[0]
        if question and answer:
            yield question, labels, answer


class _Reader:
    def __init__(self, path: str) -> None:
        self.session = Session("", "claude", path)
        self._speech = transcripts.Reader()
        self._branch = ""
        self._at = int(os.path.getmtime(path))
        # By id, the tool calls that wait for their result.
        self._calls: dict[str, Record] = {}

    def _place(self, identity: str) -> tuple[str, int, str, str]:
        return identity, self._at, self._speech.cwd, self._branch

    def read(self, record: Record) -> None:
        message = self._speech.read(record)
        self._at = transcripts.time_of(record) or self._at
        self._branch = (
            string(record, "gitBranch") or string(part(part(record, "payload"), "git"), "branch") or self._branch
        )
        if message and message.by != PERSON:
            self.session.steps.append(Reply(*self._place(message.identity), message.text))
        elif message and (words := typed(message.text)):
            self.session.steps.append(Prompt(*self._place(message.identity), words))
        if not (record.get("isSidechain") or self._speech.is_subagent):
            self.session.steps += self._codex(record) if "payload" in record else self._claude(record)
        self.session.id = self._speech.session

    def _claude(self, record: Record) -> Iterator[Step]:
        if record.get("isCompactSummary"):
            yield Summary(*self._place(string(record, "uuid")), _result_text(part(record, "message")))
        for block in _blocks(record):
            if block.get("type") == "tool_use":
                self._calls[string(block, "id")] = block
            elif block.get("type") == "tool_result" and (call := self._calls.pop(string(block, "tool_use_id"), None)):
                yield from self._claude_result(call, block, part(record, "toolUseResult"))

    def _claude_result(self, call: Record, result: Record, details: Record) -> Iterator[Step]:
        identity, tool, given, is_error = (
            string(call, "id"),
            call.get("name"),
            part(call, "input"),
            result.get("is_error"),
        )
        if tool == "Bash":
            output = _result_text(result)
            failed = False if not is_error else True if _EXIT_CODE.match(output) else None
            yield Command(*self._place(identity), string(given, "command"), output, failed)
        elif tool in _EDITING_TOOLS and not is_error:
            yield Edit(*self._place(identity), string(given, "file_path") or string(given, "notebook_path"))
        elif tool == "AskUserQuestion" and not is_error:
            answers = _answers(given.get("questions"), _result_text(result), part(details, "answers"))
            yield from (Answer(*self._place(f"{identity} {n}"), *answer) for n, answer in enumerate(answers))

    def _codex(self, record: Record) -> Iterator[Step]:
        self.session.host, payload = "codex", part(record, "payload")
        item = part(payload, "item") if payload.get("type") == "item_completed" else payload
        kind, identity = item.get("type"), string(item, "call_id") or string(item, "id")
        if record.get("type") == "compacted" and (summary := string(payload, "message")):
            yield Summary(*self._place(f"{self._speech.session} {self._at}"), summary)
        elif kind in ("exec_command_end", "CommandExecution"):
            argv, code = item.get("command"), item.get("exit_code")
            line = str(argv[-1]) if isinstance(argv, list) and argv else string(item, "command")
            yield Command(
                *self._place(identity),
                line,
                string(item, "aggregated_output"),
                code != 0 if type(code) is int else None,
            )
        elif kind in ("patch_apply_end", "FileChange") and item.get("success", item.get("status") == "completed"):
            yield from (Edit(*self._place(f"{identity} {path}"), path) for path in part(item, "changes"))


def read(path: str) -> Session:
    """Raises an InputError if the file cannot be read. A damaged or unfinished line is passed over."""
    with transcripts.opened(path) as stream:
        reader = _Reader(path)
        for record in filter(None, map(transcripts.parse_record, transcripts.lines(stream))):
            reader.read(record)
    return reader.session


def started(path: str) -> int:
    """When a transcript's first dated line was written, so that sessions can be read in order. Zero if none tells."""
    with suppress(InputError), transcripts.opened(path) as stream:
        records = filter(None, map(transcripts.parse_record, islice(transcripts.lines(stream), _LINES_TO_DATE)))
        return next(filter(None, map(transcripts.time_of, records)), 0)
    return 0
