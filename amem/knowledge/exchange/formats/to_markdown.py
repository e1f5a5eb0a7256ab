"""reStructuredText and AsciiDoc as Markdown, line for line: headings, fields, lists, code and comments.

Other markup stays as it is written, which a reader can still follow.
"""

import re
from collections.abc import Callable

_ADORNMENT = re.compile(r"([=\-~^\"'`#*+.:_])\1{2,}+")
_FIELD = re.compile(r":([^:`\s][^:`]{0,60}):(?:\s+(.*)|$)")
_REST_ROLE = re.compile(r"(?<![\w`]):[\w:-]{1,30}:`([^`]{1,200})`")
_REST_DIRECTIVE = re.compile(r"\.\. ([\w:-]{1,40})::(.*)")
_REST_UNSEEN = ("contents", "toctree", "index", "meta", "sectnum", "include", "highlight")
_ADOC_HEADING = re.compile(r"(={1,6})\s+(\S.*)")
_ADOC_LIST = re.compile(r"(\*{1,5}|\.{1,5})\s+(.*)")
_ADOC_TERM = re.compile(r"([^:\s][^:]{0,40})::(?:\s+(.*)|$)")
_ADOC_FENCE = re.compile(r"-{4,}+|\.{4,}+")
_ADOC_UNSEEN = re.compile(
    r"//.*|\[[^\s\]][^\]]*+\]\]?|\|={3,}+|={4,}+|\*{4,}+|_{4,}+|\+|(?:include|ifn?def|endif|toc)::.*"
)
_ADOC_SETTINGS = re.compile(
    r"!|toc|sect|icons|source-|imagesdir|doctype|experimental|numbered|lang$|jbake-(?!date)|page-"
)


def _is_title(lines: list[str], at: int) -> bool:
    return at + 1 < len(lines) and bool(
        lines[at].strip() and not _ADORNMENT.fullmatch(lines[at]) and _ADORNMENT.fullmatch(lines[at + 1])
    )


def _from_rest(lines: list[str]) -> list[str]:
    out: list[str] = []
    # A heading's level is the order in which its style first appears.
    levels: dict[tuple[str, bool], int] = {}
    is_unseen = False
    for at, line in enumerate(lines):
        is_indented = line[:1].isspace()
        is_overlined = at > 0 and lines[at - 1 : at] == lines[at + 1 : at + 2]
        if is_unseen and (is_indented or not line):
            out.append("")
            continue
        is_unseen = False
        if _is_title(lines, at) and (is_overlined or not is_indented):
            level = levels.setdefault((lines[at + 1][0], is_overlined), len(levels) + 1)
            out.append(f"{'#' * min(level, 6)} {line.strip()}")
        elif _ADORNMENT.fullmatch(line):
            out.append("")
        elif line == ".." or line.startswith(".. "):
            directive = _REST_DIRECTIVE.match(line)
            is_unseen = directive[1] in _REST_UNSEEN if directive else not line.startswith(".. [")
            is_code = directive and "code" in directive[1]
            out.append("" if is_unseen or is_code else line[3:].replace("::", ":", 1))
        else:
            field = _FIELD.match(line)
            said = f"{field[1]}: {field[2] or ''}" if field else line
            out.append(said if is_indented else _REST_ROLE.sub(r"\1", said).replace("``", "`"))
    return out


def _asciidoc_line(line: str) -> str:
    if heading := _ADOC_HEADING.match(line):
        return f"{'#' * len(heading[1])} {heading[2]}"
    if _ADOC_UNSEEN.fullmatch(line):
        return ""
    if field := _FIELD.match(line):
        name = re.sub(r"^(?:adr-|jbake-|rev(?=date))", "", field[1])
        return f"{name}: {field[2]}" if field[2] and not _ADOC_SETTINGS.match(field[1]) else ""
    if item := _ADOC_LIST.match(line):
        return f"{'   ' * (len(item[1]) - 1)}{'-' if item[1][0] == '*' else '1.'} {item[2]}"
    term = _ADOC_TERM.match(line)
    return f"{term[1]}: {term[2] or ''}" if term else line


def _from_asciidoc(lines: list[str]) -> list[str]:
    out, closer = [], ""
    for line in lines:
        if closer:
            out.append("" if closer[0] == "/" else "```" if line == closer else line)
            closer = "" if line == closer else closer
        elif _ADOC_FENCE.fullmatch(line) or line in ("////", "```") or re.fullmatch(r"```\w+", line):
            closer = "```" if line[0] == "`" else line
            out.append("" if line[0] == "/" else "```")
        else:
            out.append(_asciidoc_line(line))
    return out


_CONVERTERS: dict[str, Callable[[list[str]], list[str]]] = {
    ".rst": _from_rest,
    ".adoc": _from_asciidoc,
    ".asciidoc": _from_asciidoc,
}


def to_markdown(text: str, suffix: str) -> str:
    convert = _CONVERTERS.get(suffix.lower())
    return "\n".join(convert([line.rstrip() for line in text.split("\n")])) if convert else text
