"""A Markdown file as its front matter and its blocks."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from amem.base.privacy.screen import drop_private
from amem.errors import InputError

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?:(.*?)\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_OWN_SECTION = re.compile(
    r"<!--\s*amem\b(?=[^>]{0,500}+>)[^>]*?\b(?:begin|start)\b[^>]*>.*?"
    r"(?:<!--\s*amem\b(?=[^>]{0,500}+>)[^>]*?\bend\b[^>]*>|\Z)",
    re.S,
)
# The last choice takes all that follows an unclosed comment, so that each later `<!--` does not search it again.
_COMMENT = re.compile(r"(```.*?```|`[^`\n]*`)|<!--.*?-->|(<!--.*)", re.S)
# An entry of front matter. A capital and three words before the colon make a sentence.
_ENTRY = re.compile(r"""\s*+(?![A-Z]\S*+ \S++ \S[^:]*+:)(?:\{|["']?[\w$@][^:]{0,80}:(?!//))""")
_MOST_FRONT_MATTERS = 4
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s*")
# A heading is repeated in every note under it. A longer one is a paragraph with a line below.
_LONGEST_HEADING = 1000
# So are its tags and paths. This is more than a note may have, so a list that was cut is refused.
_MOST_VALUES = 1000
# PyYAML takes seconds for each megabyte. An exported note's front matter stays under this.
_LONGEST_YAML = 500_000
# markdown-it reads some nested quotes and lists again for every line, and fills in the cells that a table's rows lack.
_STEPS_PER_CHARACTER, _FREE_STEPS = 3, 20_000


class Block(NamedTuple):
    """A heading, a paragraph, one item of a list, and so on."""

    type: str
    start: int
    end: int
    text: str
    level: int = 0


class Excerpt(NamedTuple):
    line: int
    headings: tuple[str, ...]
    text: str


@dataclass
class Document:
    # Keys are in lower case, and plain values are all strings.
    meta: dict[str, Any]
    # Text that must not be imported is blanked, so that line numbers stay right.
    lines: list[str]
    blocks: list[Block]

    def value(self, *names: str) -> str:
        """The first of these keys that is set, at the top or under `metadata`."""
        nested = _lowered(self.meta.get("metadata"))
        found = (where.get(name) for name in names for where in (self.meta, nested))
        return next((v.strip() for v in found if isinstance(v, str) and v.strip() not in ("", "null", "~")), "")

    def values(self, *names: str) -> list[str]:
        """Return the first of these keys that is set, as a list of strings. Commas inside braces belong to a glob."""
        given: Any = next((self.meta[name] for name in names if self.meta.get(name)), [])
        items = _split_at_commas(given.strip("[]")) if isinstance(given, str) else given
        tidied = (item.strip(" \t\"'") for item in items if isinstance(item, str))
        return [*dict.fromkeys(filter(None, tidied))][:_MOST_VALUES]

    @cached_property
    def tags(self) -> list[str]:
        return [tag.lstrip("#") for tag in self.values("tags", "tag")]

    @property
    def heading(self) -> Block | None:
        """The heading that opens the file."""
        return next((block for block in self.blocks[:1] if block.type == "heading"), None)

    @cached_property
    def body(self) -> str:
        """The text after the opening heading."""
        return self.between(self.heading.end if self.heading else 0, len(self.lines))

    def between(self, start: int, end: int) -> str:
        return re.sub(r"\n{3,}", "\n\n", "\n".join(self.lines[start:end])).strip()

    def sections(self, deepest: int = 2) -> Iterator[Excerpt]:
        """Yield the text before the first heading, then the text under each heading."""
        start, title = 0, ""
        for block in self.blocks:
            if block.type == "heading" and block.level <= deepest:
                yield Excerpt(start + 1, (title,), self.between(start, block.start))
                start, title = block.end, block.text
        yield Excerpt(start + 1, (title,), self.between(start, len(self.lines)))

    def excerpts(self) -> list[Excerpt]:
        """Each bullet or paragraph, with the code that follows it and the list that it introduces."""
        found: list[Excerpt] = []
        headings: dict[int, str] = {}
        last: Block | None = None
        # By excerpt, the lines after its first block.
        continued: dict[int, tuple[int, int]] = {}
        for block in self.blocks:
            if block.type == "heading":
                headings = {level: text for level, text in headings.items() if level < block.level}
                headings[block.level] = block.text
                last = None
            elif block.type == "hr":
                last = None
            elif last and _continues(last, block):
                continued[len(found) - 1] = last.end, block.end
            elif block.text:
                found.append(Excerpt(block.start + 1, tuple(headings.values()), block.text))
                last = block
        for at, (start, end) in continued.items():
            found[at] = found[at]._replace(text=f"{found[at].text}\n{self.between(start, end)}")
        return found


def _split_at_commas(text: str) -> list[str]:
    parts = (part.rpartition("}") for part in text.split("{"))
    return "{".join(inside + brace + outside.replace(",", "\0") for inside, brace, outside in parts).split("\0")


def _continues(first: Block, block: Block) -> bool:
    introduces = first.type == "paragraph" and first.text.rstrip("*_").endswith(":")
    return block.type in ("fence", "code_block") or (introduces and block.type != "paragraph")


def _lowered(value: object) -> dict[str, Any]:
    return {str(key).strip().lower(): item for key, item in value.items()} if isinstance(value, dict) else {}


def _by_line(text: str) -> dict[str, Any]:
    """Parse front matter that is not valid YAML, line by line. People and agents write bare colons, globs and tabs."""
    meta: dict[str, Any] = {}
    items: list[str] = []
    for line in text.split("\n"):
        if entry := re.match(r"\s*-\s+(.*)", line):
            items.append(entry[1])
        elif pair := re.match(r"\s*([\w-]+)\s*:(.*)", line):
            items = []
            meta.setdefault(pair[1].lower(), pair[2].strip(" \t\"'") or items)
    return meta


def _is_prose(block: str) -> bool:
    """Whether the lines between two `---` are text between horizontal rules."""
    lines = [line for line in block.split("\n") if line.strip() and not line.lstrip().startswith("#")]
    if not lines:
        return False
    has_stray = any(not (line[0] in " \t-]}" or _ENTRY.match(line)) for line in lines)
    # Agents do write a `description` that runs on without an indent.
    return not _ENTRY.match(lines[0]) or (has_stray and lines[0].lstrip()[0].isupper())


def front_matter(text: str) -> tuple[dict[str, Any], int]:
    """Return the front matter's keys and values, and the offset at which it ends."""
    if not (found := _FRONT_MATTER.match(text)) or _is_prose(found[1] or ""):
        return {}, 0
    import yaml

    from amem.base.yaml_loader import Loader

    given = found[1] or ""
    try:
        meta = _lowered(yaml.load(given, Loader)) if len(given) <= _LONGEST_YAML else {}
    except (yaml.YAMLError, ValueError, OverflowError):  # the last two from an escape that names no character
        meta = {}
    meta = meta or _by_line(given)
    return meta, found.end() if meta or not given.strip() else 0


def _stacked_front_matter(text: str) -> tuple[dict[str, Any], int]:
    """Tools put a block of their own before the author's. The author's values count, but the tool's id stays."""
    meta, end = front_matter(text)
    for _ in range(_MOST_FRONT_MATTERS - 1):
        if not (end and re.match(r"\s*+---[ \t]*+\n[a-z][\w-]*+:", text[end:])):
            break
        more, length = front_matter(text[end:])
        meta, end = meta | more | {key: meta[key] for key in meta.keys() & {"permalink"}}, end + length
    return meta, end


def _blanked(text: str) -> str:
    return "\n" * text.count("\n")


def _public_lines(text: str) -> list[str]:
    """Return the lines without `<private>` spans. A span may cover several items, so this comes before splitting."""
    drop_private(text)  # refuses one that is never closed
    lines, depth = [], 0
    for line in text.split("\n"):
        tags = re.findall(r"(?i)<(/?)private\s*>", line)
        still_open = "<private>" * min(depth, len(tags) + 1)  # the line cannot close any more than these
        lines.append(drop_private(still_open + line, unclosed_runs_to_end=True).rstrip())
        for closes in tags:
            depth = max(depth + (-1 if closes else 1), 0)
    return lines


def _count_step(state: "StateBlock", *_: object) -> bool:
    """A rule that matches nothing. markdown-it tries it at each block, and at each line that may end one."""
    state.env["steps"] += 1
    if state.env["steps"] + len(state.tokens) > _FREE_STEPS + _STEPS_PER_CHARACTER * len(state.src):
        raise InputError("too_large", "Its Markdown is too deeply nested to be read.", "Simplify it, or split it.")
    return False


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    parser.block.ruler.before("table", "count", _count_step, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    return parser


def _blocks(lines: list[str]) -> Iterator[Block]:
    tokens = _parser().parse("\n".join(lines), {"steps": 0})
    for index, token in enumerate(tokens):
        kind = token.type.removesuffix("_open")
        if not token.map or token.level != (kind == "list_item") or kind.endswith("_list"):
            continue
        start, end = token.map
        text = "\n".join(lines[start:end])
        if kind == "heading" and len(text) > _LONGEST_HEADING:
            kind = "paragraph"
        if kind == "heading":
            yield Block(kind, start, end, tokens[index + 1].content, int(token.tag[1]))
            continue
        if kind == "list_item" and (marker := _MARKER.match(text)):
            text = textwrap.dedent(" " * marker.end() + text[marker.end() :])
        yield Block(kind, start, end, text.strip())


def parse(text: str) -> Document:
    meta, end = _stacked_front_matter(text)
    text = _blanked(text[:end]) + _OWN_SECTION.sub(lambda found: _blanked(found[0]), text[end:])
    lines = _public_lines(_COMMENT.sub(lambda found: found[1] or found[2] or _blanked(found[0]), text))
    return Document(meta, lines, list(_blocks(lines)))
