"""Making stored text safe and short enough to show in a terminal or a brief."""

# How much of an id is printed.
SHORT_ID = 8
_NAME_BYTES = 60
_MOST_NAMED = 3

# C0 and C1 controls start escape sequences; the bidirectional overrides reorder what a reader sees.
_CONTROLS = [*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F)]
_CONTROLS += [*range(0x2066, 0x206A), *range(0xD800, 0xE000)]
_REPLACEMENTS = dict.fromkeys(_CONTROLS, "\N{REPLACEMENT CHARACTER}")
# Unicode tag characters are invisible to people, yet models read them as ASCII.
_REPLACEMENTS.update(dict.fromkeys(range(0xE0000, 0xE0080), ""))


def printable(text: str) -> str:
    """The text with its lines and tabs, but nothing that a terminal would obey."""
    return text.replace("\r\n", "\n").translate(_REPLACEMENTS)


def one_line(text: str) -> str:
    return " ".join(text.split()).translate(_REPLACEMENTS)


def titled(title: str | None, text: str) -> str:
    """An imported rule starts with its heading, which is its title too, and need not be said twice."""
    return f"{title}: {text}" if title and not text.startswith(f"{title}:") else text


def clip(text: str, limit: int) -> str:
    """At most `limit` UTF-8 bytes, ending in an ellipsis where something was cut."""
    data = text.encode()
    if len(data) <= limit:
        return text
    return data[: max(limit - 3, 0)].decode(errors="ignore").rstrip() + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def named(row_id: str, text: str) -> str:
    """A note as a message names it: by its first words, which the reader knows, and the id that commands take."""
    return f'"{clip(one_line(text), _NAME_BYTES)}" ({row_id[:SHORT_ID]})'


def some_named(notes: list[tuple[str, str]]) -> str:
    """Name the first few of these ids and texts, and count the rest."""
    names = [named(*note) for note in notes[:_MOST_NAMED]]
    names += [f"{len(notes) - _MOST_NAMED:,} more"] * (len(notes) > _MOST_NAMED)
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
