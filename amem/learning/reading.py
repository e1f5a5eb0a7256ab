"""Reading a transcript of Claude Code, Codex or Gemini CLI as a session."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from urllib.parse import unquote

from amem.base import files
from amem.base.actor import PERSON
from amem.errors import InputError
from amem.knowledge.history import gemini, transcripts
from amem.knowledge.history.prompts import PLAN, typed
from amem.knowledge.history.transcripts import Record, part, string
from amem.learning.session import Answer, Command, Edit, Plan, Prompt, Reply, Session, Step, Summary

_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_CODEX_OTHER = "None of the above"
_OUTPUT_END = 50_000
_LINES_TO_DATE = 20
_GEMINI_EDITING_TOOLS = ("write_file", "replace")
_GEMINI_SHELL_END = re.compile(
    r"^(?:Exit Code: (-?\d+)|(Signal: .*|Background PIDs: .*|Process Group PGID: .*))\n?", re.M
)
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code -?\d+")


def _records(record: Record, field: str) -> list[Record]:
    values = record.get(field)
    return [value for value in values if isinstance(value, dict)] if isinstance(values, list) else []


def _result_text(block: Record) -> str:
    content = block.get("content")
    if not isinstance(content, list):
        return string(block, "content")
    return "\n".join(string(each, "text") for each in content if isinstance(each, dict))


def _claude_answer(asked: Record, result: str, given: Record) -> str:
    """The answers are data or, in older transcripts, only in the text `"question"="answer", …`."""
    question = string(asked, "question")
    if given:
        return string(given, question)
    return re.split(r'"(?:, "|\. |\.?$)', result.partition(f'"{question}"="')[2])[0]


def _codex_answer(asked: Record, given: Record) -> str:
    """The chosen label, and on a line of its own what the user added."""
    chosen = None if asked.get("isSecret") else part(given, string(asked, "id")).get("answers")
    said = [each for each in chosen if isinstance(each, str)] if isinstance(chosen, list) else []
    return string({"": "\n".join(each.removeprefix("user_note: ") for each in said if each != _CODEX_OTHER)}, "")


def _embedded(record: Record, field: str) -> Record:
    """Codex keeps a tool's arguments and result as JSON in a string."""
    return transcripts.parse_record(string(record, field).encode()) or {}


def _ends_of(output: str) -> str:
    """A session's steps are all held at once, so a long output loses its middle."""
    if len(output) <= 2 * _OUTPUT_END:
        return output
    return f"{output[:_OUTPUT_END]}\n{output[-_OUTPUT_END:]}"


def _gemini_output(call: Record) -> tuple[str, bool | None]:
    """A shell call's output, and whether it failed. Its status is `success` whatever the command's exit code."""
    responses = (part(part(each, "functionResponse"), "response") for each in _records(call, "result"))
    text = "".join(string(each, "output") or string(each, "error") for each in responses)
    text = text.removeprefix("<untrusted_context>\n").partition("\n</untrusted_context>")[0]
    code = next((code for code, _ in reversed(_GEMINI_SHELL_END.findall(text)) if code), "0")
    has_ended = text.startswith("Output: ") and call.get("status") != "cancelled"
    return _GEMINI_SHELL_END.sub("", text).removeprefix("Output: ").rstrip(), code != "0" if has_ended else None


class _Reader:
    def __init__(self, path: str) -> None:
        self.session = Session("", "claude", path)
        self._speech = transcripts.Reader.of(path)
        self._branch = ""
        self._at = int(os.path.getmtime(path))
        self._fraction = 0.0
        # By id, the tool calls that wait for their result.
        self._calls: dict[str, Record] = {}
        # Gemini CLI writes a finished call again with each later call of the same message.
        self._finished: set[str] = set()

    def _place(self, identity: str, cwd: str = "") -> tuple[str, int, str, str]:
        return identity, self._at, cwd or self._speech.cwd, self._branch

    def _answers(self, identity: str, arguments: Record, answer_to: Callable[[Record], str]) -> Iterator[Step]:
        for number, asked in enumerate(_records(arguments, "questions")):
            if (question := string(asked, "question")) and (answer := answer_to(asked).strip()):
                labels = [string(option, "label") for option in _records(asked, "options")]
                yield Answer(*self._place(f"{identity} {number}"), question, labels, answer)

    def read(self, record: Record) -> None:
        messages = self._speech.read(record)
        if at := transcripts.time_of(record):
            self._at, self._fraction = at, transcripts.fraction_of(record)
        self._branch = (
            string(record, "gitBranch") or string(part(part(record, "payload"), "git"), "branch") or self._branch
        )
        for message in messages:
            if message.at:
                self._at, self._fraction = message.at, message.fraction
            place, fraction = self._place(message.identity), self._fraction
            if message.by != PERSON:
                kind = Plan if message.text.startswith(PLAN) else Reply
                self.session.steps.append(kind(*place, message.text.removeprefix(PLAN), fraction=fraction))
            elif words := typed(message.text):
                self.session.steps.append(Prompt(*place, words, fraction=fraction))
        if not (record.get("isSidechain") or self._speech.is_subagent):
            host = self._gemini if self._speech.conversation else self._codex if "payload" in record else self._claude
            self.session.steps += (replace(step, fraction=self._fraction) for step in host(record))
        self.session.id = self._speech.session

    def _gemini(self, record: Record) -> Iterator[Step]:
        self.session.host = "gemini"
        for call in (call for message in gemini.messages_in(record) for call in _records(message, "toolCalls")):
            identity, tool, given, status = string(call, "id"), call.get("name"), part(call, "args"), call.get("status")
            if status not in ("success", "error", "cancelled") or identity in self._finished:
                continue
            self._finished.add(identity)
            if at := transcripts.time_of(call):
                self._at, self._fraction = at, transcripts.fraction_of(call)
            if tool == "run_shell_command":
                output, failed = _gemini_output(call)
                folder = string(given, "dir_path")
                cwd = folder and os.path.normpath(os.path.join(self._speech.cwd, folder))
                failed = None if given.get("is_background") else failed
                yield Command(*self._place(identity, cwd), string(given, "command"), _ends_of(output), failed)
            elif tool in _GEMINI_EDITING_TOOLS and status == "success":
                yield Edit(*self._place(identity), string(given, "file_path"))

    def _claude(self, record: Record) -> Iterator[Step]:
        if record.get("isCompactSummary"):
            yield Summary(*self._place(string(record, "uuid")), _result_text(part(record, "message")))
        for block in _records(part(record, "message"), "content"):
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
            yield Command(*self._place(identity), string(given, "command"), _ends_of(output), failed)
        elif tool in _EDITING_TOOLS and not is_error:
            yield Edit(*self._place(identity), string(given, "file_path") or string(given, "notebook_path"))
        elif tool == "AskUserQuestion" and not is_error:
            text, answers = _result_text(result), part(details, "answers")
            yield from self._answers(identity, given, lambda asked: _claude_answer(asked, text, answers))

    def _codex(self, record: Record) -> Iterator[Step]:
        self.session.host, payload = "codex", part(record, "payload")
        item = part(payload, "item") if payload.get("type") == "item_completed" else payload
        kind, identity = item.get("type"), string(item, "call_id") or string(item, "id")
        if record.get("type") == "compacted" and (summary := string(payload, "message")):
            yield Summary(*self._place(f"{self._speech.session} {self._at}"), summary)
        elif kind in ("exec_command_end", "CommandExecution"):
            argv, code = item.get("command"), item.get("exit_code")
            line = str(argv[-1]) if isinstance(argv, list) and argv else string(item, "command")
            cwd = string(item, "cwd")
            if cwd.startswith("file://"):
                cwd = files.from_url_path(unquote(cwd.removeprefix("file://"))).replace("\0", "")
            failed = code != 0 if type(code) is int and item.get("status") != "declined" else None
            yield Command(*self._place(identity, cwd), line, _ends_of(string(item, "aggregated_output")), failed)
        elif kind == "function_call" and item.get("name") == "request_user_input":
            self._calls[identity] = _embedded(item, "arguments")
        elif kind == "function_call_output" and (arguments := self._calls.pop(identity, None)):
            answers = part(_embedded(item, "output"), "answers")
            yield from self._answers(identity, arguments, lambda asked: _codex_answer(asked, answers))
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
