"""Polling an RSS or Atom feed, and turning its new entries into plain-text events."""

import io
import re
from collections import Counter
from html.parser import HTMLParser
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

import feedparser

from amem.attention.sources import addresses
from amem.attention.sources.fetching import Answer, Fetcher
from amem.attention.sources.model import LIST_BYTES, MOST_EVENTS, News, Reading, Source, SourceError
from amem.attention.sources.state import mark, remembered
from amem.base.privacy.display import clip, one_line

_HIDDEN_TAGS = ("script", "style", "template")
_INLINE = ("a", "abbr", "b", "code", "em", "i", "mark", "s", "small", "span", "strong", "sub", "sup", "u")


class _TextExtractor(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden = self._hidden or tag in _HIDDEN_TAGS
        self.handle_data("" if tag in _INLINE else " ")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = self._hidden and tag not in _HIDDEN_TAGS
        self.handle_data("" if tag in _INLINE else " ")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(data)


def html_to_text(html: str) -> str:
    words = _TextExtractor()
    try:
        words.feed(html)
        words.close()
    except AssertionError:  # how the parser refuses a malformed declaration; the words before it stand
        pass
    return "".join(words.pieces)


_TEXT_BYTES = 1000
_HTML_CHARACTERS = 20_000
_ACCEPT = "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.5"


class _Entry(NamedTuple):
    id: str
    link: str
    title: str
    text: str
    # Empty if the entry has no date.
    date: tuple[int, ...]

    def marks(self) -> dict[str, str]:
        return {
            "id": mark("id", self.id),
            "link": mark("link", self.link),
            "heading": mark(self.link, self.title or self.text, self.date),
            "words": mark(self.title, self.text),
        }


def _plain(construct: Any) -> str:
    text = construct.get("value", "")[:_HTML_CHARACTERS] if construct else ""
    return clip(one_line(html_to_text(text) if text and "html" in construct["type"] else text), _TEXT_BYTES)


def _entries(answer: Answer) -> list[_Entry]:
    """The feed's entries, oldest first."""
    # Given bytes or a string, feedparser would try them as a path or a URL.
    parsed = feedparser.parse(
        io.BytesIO(re.sub(rb"\s{100,}", b"\n", answer.body)),  # it searches a run of blank lines again from each
        response_headers={"content-type": _content_type(answer)},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not parsed.get("version") and not parsed.entries:
        hint = "Give the address of the feed itself, not of a page that links to it."
        raise SourceError("bad_source", "That is not an RSS or Atom feed.", hint)
    if parsed.bozo and not re.search(rb"(?i)</([\w.-]+:)?(rss|feed|rdf)\s*>|/>\s*$", answer.body.replace(b"\0", b"")):
        raise SourceError("bad_source", "The feed breaks off before its end.", "Try again later.")
    entries = [
        _Entry(
            entry.get("id", "").strip(),
            entry.get("link", "").strip(),
            _plain(entry.get("title_detail")),
            _plain(entry.get("summary_detail") or next(iter(entry.get("content", ())), None)),
            tuple(entry.get("published_parsed") or dict(entry).get("updated_parsed") or ())[:6],
        )
        for entry in reversed(parsed.entries)
    ]
    return sorted(entries, key=lambda entry: entry.date) if all(entry.date for entry in entries) else entries


def _content_type(answer: Answer) -> str:
    """Without a charset, text/xml would mean ASCII and overrule the feed's own declaration."""
    return "application/xml;" + answer.header("Content-Type").partition(";")[2]


def _unseen(entries: list[_Entry], seen: set[str]) -> dict[str, _Entry]:
    """The entries that were not seen before, each keyed by the hash that identifies it."""
    entries = list(dict.fromkeys(entries))
    ids, links = Counter(entry.id for entry in entries), Counter(entry.link for entry in entries)
    ids_changed = not any(entry.marks()["id"] in seen for entry in entries if entry.id)
    unseen = {}
    for entry in entries:
        marks, has_id = entry.marks(), entry.id and ids[entry.id] == 1
        ways = ["id"] if has_id else ["heading"]
        if ids_changed or not has_id:
            ways.append("heading")
            # A feed of one entry may well use its link and its words again, for something new.
            if len(entries) > 1 and entry.link and links[entry.link] == 1:
                ways.append("link")
            if len(entries) > 1 and entry.id and (entry.title or entry.text):
                ways.append("words")
        if not any(marks[way] in seen for way in ways):
            unseen[marks[ways[0]]] = entry
    return unseen


def _link(source: Source, entry: _Entry) -> str:
    if entry.link == entry.id and not entry.link.startswith(("http://", "https://", "/")):
        return ""  # RSS takes any guid for a link unless told otherwise
    try:
        link = urljoin(f"{urlsplit(source.address).scheme}://{addresses.place(source.address)}", entry.link)
    except ValueError:
        return ""
    return one_line(link)[:2000] if entry.link and link.startswith(("http://", "https://")) else ""


def _news(source: Source, unseen: dict[str, _Entry], *, is_all: bool) -> tuple[News, ...]:
    def news(named: str, summary: str, detail: str) -> News:
        summary, detail = (addresses.without_secrets(text, source.address) for text in (summary, detail))
        return News(named, summary, source.topic or f"feed.{source.name}", detail.strip(), source.urgency)

    def title(entry: _Entry) -> str:
        return entry.title or clip(entry.text, 150) or f"A new entry in {source.name}"

    # A burst becomes one event. If no entry at all is known, the feed has probably been rebuilt.
    names = list(unseen)
    burst = [] if len(names) <= MOST_EVENTS else names if is_all else names[: 1 - MOST_EVENTS]
    found = [
        news(name, title(unseen[name]), f"{_link(source, unseen[name])}\n\n{unseen[name].text}")
        for name in names[len(burst) :]
    ]
    if burst:
        listed = "\n".join(f"{title(unseen[name])} {_link(source, unseen[name])}" for name in reversed(burst))
        summary = f"{len(burst)} {'new' if is_all else 'more'} entries in {source.name}"
        found.insert(0, news(mark(*sorted(burst)), summary, clip(listed, LIST_BYTES)))
    return tuple(found)


def read(source: Source, memo: dict[str, Any], conditions: dict[str, str], fetcher: Fetcher, now: float) -> Reading:
    answer = fetcher.get(source.address, {"Accept": _ACCEPT, **conditions})
    if answer.status == 304 and conditions:
        return Reading(conditions)
    if answer.status != 200:
        raise answer.failure(now)
    entries, seen = _entries(answer), memo.get("seen", [])
    unseen = _unseen(entries, set(seen)) if memo else {}
    marks = remembered((each for entry in entries for each in entry.marks().values()), seen)
    return Reading(answer.conditions(), _news(source, unseen, is_all=len(unseen) == len(entries)), {"seen": marks})
