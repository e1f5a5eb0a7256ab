"""Editing JSON, with or without comments, so that every character outside the edit stays as it is.

The json module does all the parsing, on a copy in which comments and trailing commas are blanked out.
"""

import json
import re
from typing import Any, NamedTuple

Path = tuple[str | int, ...]

# What is never closed is taken to its end, so that it is searched once. The JSON parser then refuses it.
_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0], text)


class Document:
    """An editable JSON text. Raises ValueError if it is not a JSON object, or has the wrong shape for an edit."""

    def __init__(self, text: str) -> None:
        if not _blanked(_COMMENT, text).strip():
            text += "{}\n" if text.endswith("\n") or not text else "\n{}\n"
        self._load(text)
        if not isinstance(self._value, dict):
            raise ValueError("it does not hold a JSON object")
        indented = re.search(r'(?m)^([ \t]+)"', self._code)
        self._step = indented[1] if indented else "  "

    def _load(self, text: str) -> None:
        self.text = text
        self._code = _blanked(_COMMENT, text)
        self._strict = _blanked(_TRAILING_COMMA, self._code)
        try:
            self._value = json.loads(self._strict)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None

    def get(self, path: Path) -> Any:
        value = self._value
        try:
            for key in path:
                value = value[key]
        except (LookupError, TypeError):
            return None
        return value

    def set(self, path: Path, value: object) -> None:
        """Replace a member, or add it last, with any objects that are missing above it."""
        parent, key = path[:-1], path[-1]
        container = self.get(parent)
        if container is None:
            self.set(parent, {key: value})
        elif not isinstance(container, dict):
            raise ValueError(f'"{parent[-1]}" is not an object')
        elif key not in container:
            self._add(parent, f"{json.dumps(key)}: ", value)
        elif container[key] != value:
            item = self._find(path)
            spans_lines = "\n" in self.text[item.value_start : item.end]
            shown = self._render(value, self._indent_at(item.start) if spans_lines else None)
            self._load(self.text[: item.value_start] + shown + self.text[item.end :])

    def append(self, path: Path, value: object) -> None:
        if self.get(path) is None:
            self.set(path, [value])
        elif isinstance(self.get(path), list):
            self._add(path, "", value)
        else:
            raise ValueError(f'"{path[-1]}" is not a list')

    def remove(self, path: Path) -> None:
        """Remove a member, and any containers that this leaves empty, unless they hold a comment."""
        text, item = self.text, self._find(path)
        before, after = text[: item.start], text[item.end :]
        following = self._code[item.end :].lstrip()
        preceding = self._code[: item.start].rstrip()
        if following.startswith(","):
            comma = len(after) - len(following)
            after = after[:comma] + after[comma + 1 :]
        elif preceding.endswith(","):
            before = before[: len(preceding) - 1] + before[len(preceding) :]
        # The line break stays if what follows could otherwise end up inside a comment.
        if "\n" not in before[len(before.rstrip()) :] or not after.partition("\n")[0].strip():
            before = before.rstrip()
        self._load(before + after)
        if path[:-1] and self._is_bare(path[:-1]):
            self.remove(path[:-1])

    def _is_bare(self, path: Path) -> bool:
        item = self._find(path)
        return not self.text[item.value_start + 1 : item.end - 1].strip()

    def _skip(self, position: int) -> int:
        found = _SEPARATORS.match(self._strict, position)
        return found.end() if found else position

    def _items(self, container: _Item) -> list[_Item]:
        items: list[_Item] = []
        position = self._skip(container.value_start + 1)
        while position < container.end - 1:
            key: str | int = len(items)
            start = position
            if self._strict[container.value_start] == "{":
                key, position = _DECODER.raw_decode(self._strict, position)
                position = self._skip(position)
            end = _DECODER.raw_decode(self._strict, position)[1]
            items.append(_Item(key, start, position, end))
            position = self._skip(end)
        return items

    def _find(self, path: Path) -> _Item:
        item = _Item("", self._skip(0), self._skip(0), len(self._strict.rstrip()))
        for key in path:
            item, *others = (child for child in self._items(item) if child.key == key)
            if others:
                raise ValueError(f'it has the key "{key}" twice')
        return item

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    def _render(self, value: object, indent: str | None) -> str:
        """Format a value as JSON, on one line if `indent` is None."""
        shown = json.dumps(value, ensure_ascii=False, indent=None if indent is None else self._step)
        return shown.replace("\n", f"\n{indent}")

    def _add(self, path: Path, label: str, value: object) -> None:
        text, container = self.text, self._find(path)
        items, close = self._items(container), container.end - 1
        if items and "\n" not in text[container.value_start : items[-1].start]:
            end = items[-1].end
            self._load(f"{text[:end]}, {label}{self._render(value, None)}{text[end:]}")
            return
        outer = self._indent_at(container.start)
        indent = self._indent_at(items[-1].start) if items else outer + self._step
        head = text[:close].rstrip()  # so a comment after the last item stays with that item
        entry, tail = f"\n{indent}{label}{self._render(value, indent)}", text[len(head) :]
        if not items:
            entry += "" if "\n" in text[len(head) : close] else f"\n{outer}"
        elif "," in self._code[items[-1].end : close]:
            entry += ","
        else:
            head = f"{head[: items[-1].end]},{head[items[-1].end :]}"
        self._load(head + entry + tail)
