"""The errors in a failed command's output, each reduced to what is the same when it recurs. The hook loads this.

Notes hold signatures, and sync. A change to how one is computed leaves the notes of earlier builds unanswered.
"""

from __future__ import annotations

import re

from amem.base.hashing import blake2b

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_LINES_AT_EACH_END = 400
_LINE_CHARACTERS = 400
_MOST_IN_CODE = 20
_MOST_OTHERS = 4
_RULE_WORDS = 5
# So short an output is all error, in whatever words.
_FEW_LINES = 3

_TROUBLE = """
abort aborted aborting can't cannot conflict couldn't denied err error exceeded exception expired fail failed failure
fatal forbidden illegal incompatible invalid missing panic refused rejected required timeout unable unauthorized
undefined unexpected unknown unrecognized unsupported
"""
_TROUBLE_WORDS = frozenset(_TROUBLE.split())
_MISSING = ("no such ", "not found", "not find", "n't find", "not exist", "no module", "not resolve", "no rule")
_TROUBLE_PHRASES = (*_MISSING, "could not", "not a ", "not recognized", "not permitted", "already ", "timed out")
# Runners end with a line that says only that something failed, and where to read more.
_VERDICT = """
a an and are at be build call can checked code collect collecting collection command compile complete completed details
did due during elifecycle err error errors execution exit exited fail failed failure failures fatal file files for
found full in info information interrupted is issue issues it job ld last lifecycle log make more most non not npm of
possibly previous problem problems process recent recipe refs report returned run script see some source status step
stop successfully target task the this to traceback try warning warnings with zero could push finished
too many abort aborted aborting
"""
_VERDICT_WORDS = frozenset(_VERDICT.split())
_ASIDES = ("hint", "help", "note", "usage", "warn", "npm warn", "info", "debug")
# How a stack, a listing, a heading or an echoed command starts.
_DETAILS = ("  ", "\t", "> ", "$ ", "+ ", "=", "_", "#", "{", "at ")
_NOT_RUN = ("[build failed]", "[setup failed]", "suite failed to run", "Failed Suites")
_NO_DIGITS = str.maketrans("", "", "0123456789")

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# What runners of several tasks put before each line: `[lint] `, `web:lint: `, `db-1  | ` and `#8 0.52 `.
_RUNNER = re.compile(r"^(?:\[[a-z\d][\w:/@-]*\] |[@a-z][\w/-]*(?::[a-z][\w-]*)+: |[\w-]+-\d +\| |#\d+ [\d.]+ )")
# `a.go:3:7: `, `a.py:3: `, `a.ts(3,7): ` and `a.ts:3:7 - `
_PLACE = re.compile(r"((?:\w:)?[^\s:(]+\.\w+)(?::\d+(?::\d+)?(?::| -)|\(\d+,\d+\):) +")
# What pytest, npm and shells put before each line.
_LABEL = re.compile(
    r"^(?:E {3,}|npm (?:error|ERR!) ?|(?:[/\w]*/)?(?:ba|z|da)?sh: ?(?:(?:line )?\d+: )?|\(eval\):\d+: )"
)
_EXCEPTION = re.compile(r" *[\w.]+(?:Error|Exception)(?: \[\w+\])?: ")
_QUOTED = re.compile(r"""`[^`]*`|(?<!\w)'[^']*'|"[^"\s]*"|\([^()]*\)""")
_WORD = re.compile(r"[^\W\d_]+(?:'t)?")
_TOKEN = re.compile(r"(?:[A-Z]:(?=/))?[\w@~%+./-]+")


class Error:
    def __init__(self, shape: str, line: str, file: str = "", rule: str = "") -> None:
        self.signature = blake2b(shape.encode(errors="replace"), digest_size=8).hexdigest()
        # As it was printed, without its place and any advice that follows.
        self.line = line
        # The source file that it points at, and the linter's rule that is broken there.
        self.file = file
        self.rule = rule


def _lines(output: str) -> list[str]:
    lines = output.splitlines()
    if len(lines) > 2 * _LINES_AT_EACH_END:
        lines[_LINES_AT_EACH_END:-_LINES_AT_EACH_END] = []
    lines = [_RUNNER.sub("", _COLOUR.sub("", line[:_LINE_CHARACTERS])).rstrip() for line in lines]
    return [line for line in lines if line and not line.startswith(("Exit code ", "Error: Exit code "))]


def _is_code(word: str) -> bool:
    """Such as TS2307, E0382 or B904."""
    letters = word.rstrip("0123456789")
    return letters.isalpha() and letters.isupper() and len(word) - len(letters) >= 3


def _first_sentence(line: str) -> str:
    ends = (found.start() + 1 for found in re.finditer(r"[.!?] +[A-Z]", line))
    return line[: next((end for end in ends if end > 20), None)].strip()


def _is_id(token: str) -> bool:
    digits = sum(map(str.isdigit, token))
    is_hash = len(token) > 6 and not token.strip("0123456789abcdef-")
    return is_hash or (digits > 0 and (token[0].isdigit() or digits > 2))


def _is_path(token: str) -> bool:
    stem, _, extension = token.rpartition(".")
    return "/" in token or bool(stem and len(extension) <= 4 and extension.islower())


def _shape(line: str) -> str:
    """Without paths, ids and numbers. Of something that is missing, the name is the error, so it stays."""
    is_missing = any(phrase in line.lower() for phrase in _MISSING)
    kept = []
    for token in (token.rstrip("./") for token in _TOKEN.findall(line.replace("\\", "/"))):
        name = token.rpartition("/")[2]
        if _is_code(token) or (is_missing and not _is_id(name)):
            kept.append(name)
        elif not (_is_path(token) or _is_id(token)):
            kept.append(token.translate(_NO_DIGITS))
    # bash names the command first, and zsh last.
    return " ".join(filter(None, sorted(kept) if "command not found" in line else kept)).lower()


def _broken_rule(rule: str, message: str, line: str, file: str) -> Error:
    """A rule is broken in the same way whatever the names in the code. One linter may check many things."""
    # The first word names the check, as in `G304: …`, or else may be a name from the code that looks like a word.
    first, _, rest = _QUOTED.sub("_", message).partition(" ")
    words = [word.strip(",.:;") for word in rest.split()]
    plain = [first] * first.endswith(":") + [word for word in words if word.isalpha() and word.islower() and word[2:]]
    return Error(" ".join([rule, *plain[:_RULE_WORDS]]), line, file, rule)


def _at_place(file: str, message: str) -> Error | None:
    """A compiler's complaint is about the very names that it gives, and so they stay."""
    first, _, rest = message.partition(" ")
    text, _, last = message.rpartition(" ")
    if message.lower().startswith(("note", "in ", ": #")) or "warning" in first.lower() or not rest:
        return None
    if _is_code(first.rstrip(":")) and not first.endswith(":"):
        return _broken_rule(first, rest.removeprefix("[*] "), message.replace("[*] ", "", 1), file)
    if last[0] + last[-1] == "()" and last[1:-1].replace("-", "").isalnum() and last.islower():
        if last != "(typecheck)":  # under which golangci-lint passes on the compiler's errors
            return _broken_rule(last[1:-1], text, message, file)
        message = text
    message = _first_sentence(message)
    return Error(_shape(message), message, file) if _says_something(message) else None


def _in_code(lines: list[str]) -> Iterator[Error | None]:
    """The errors that point at a place in a source file: on their own line, on the next, or under a file's name."""
    heading = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        columns = [column.strip() for column in line.split("  ") if column] if line[0] == " " else []
        if following.lstrip().startswith("--> "):
            yield _at_place(following.split()[1].partition(":")[0], line)
        elif len(columns) == 4 and columns[0].replace(":", "").isdigit():
            _, severity, message, rule = columns
            yield _broken_rule(rule, message, f"{message} ({rule})", heading) if severity == "error" else None
        elif place := _PLACE.match(line):
            error = _at_place(place[1], message := line[place.end() :])
            # A log gives the place that wrote each line, but never a column.
            is_log = (
                place[0].count(":") == 2
                and place[0].rstrip().endswith(":")
                and error
                and not (error.rule or _is_trouble(message))
            )
            yield None if is_log else error
        elif line[0] != " ":
            heading = line


def _says_something(line: str) -> bool:
    own = re.sub(r"^[a-z]+: (?=\d|\*)|^\[[^\]]*\]|\[\w*[/.:][^\[\]]*\]", " ", line)  # without a runner's labels
    is_verdict = _VERDICT_WORDS.issuperset(_WORD.findall(_shape(_QUOTED.sub(" ", own))))
    return not is_verdict or any(phrase in line.lower() for phrase in _MISSING)


def _is_trouble(line: str) -> bool:
    words = _WORD.findall(" ".join(token for token in line.lower().split() if {*"/_="}.isdisjoint(token)))
    if any(word in _TROUBLE_WORDS or word.endswith(("error", "exception")) for word in words):
        return True
    return any(phrase in line.lower() for phrase in _TROUBLE_PHRASES)


def _is_red_test(line: str) -> bool:
    line = line.lstrip(" -E")
    if line.startswith(("FAIL", "not ok ", "● ", "✕ ")):
        return not line.startswith("FAILURE")
    return line.lower().startswith("assert") or "AssertionError" in line or line.endswith("... FAILED")


def has_red_test(output: str) -> bool:
    """Whether tests ran and failed, which they did not if they could not be built or collected."""
    did_not_run = any(sign in output for sign in _NOT_RUN)
    is_counted = re.search(r"(?<![\w.])[1-9]\d* (?:failed|failing|failures?)(?:[,;\n]| in |$)|Failures: [1-9]", output)
    return not did_not_run and bool(is_counted or any(map(_is_red_test, _lines(output))))


def _others(lines: list[str]) -> Iterator[Error]:
    own = [_LABEL.sub("", line, count=1) for line in lines if not (_is_red_test(line) or _PLACE.match(line))]
    # Of a chain of exceptions, the last is the one that ended the program.
    raised = [line.strip() for line in reversed(own) if _EXCEPTION.match(line)]
    own = [line.strip() for line in own if not (line.startswith(_DETAILS) or line.lower().startswith(_ASIDES))]
    own = [line for line in own if line and not any(sign in line for sign in (" INFO ", " DEBUG ", "for more info"))]
    found = raised or [*filter(_is_trouble, own)] or (own[:1] if len(lines) <= _FEW_LINES else [])
    return (Error(_shape(line), line) for line in map(_first_sentence, found) if _says_something(line))


def _distinct(found: Iterator[Error | None], most: int) -> list[Error]:
    by_signature: dict[str, Error] = {}
    for error in filter(None, found):
        by_signature.setdefault(error.signature, error)
        if len(by_signature) == most:
            break
    return [*by_signature.values()]


def errors_in(output: str) -> list[Error]:
    """In the order printed. Beside errors in the code, any other line only sums them up."""
    lines = _lines(output)
    return _distinct(_in_code(lines), _MOST_IN_CODE) or _distinct(_others(lines), _MOST_OTHERS)
