"""Polling GitHub's notifications, and turning updated threads into events."""

import json
import re
from typing import Any, NamedTuple

from amem.attention.sources.fetching import Answer, Fetcher, same_origin
from amem.attention.sources.model import LIST_BYTES, MOST_EVENTS, News, Reading, Source, SourceError
from amem.attention.sources.state import mark, remembered
from amem.base.privacy.display import clip, one_line
from amem.base.times import DAY, seconds_of

_MOST_PAGES = 10
_LEAST_LIMIT_WAIT = 60
# The wording and urgency of each reason. Any other reason is shown by its own name.
_REASONS = {
    "approval_requested": ("Deployment approval requested", "high"),
    "security_alert": ("Security alert", "high"),
    "review_requested": ("Review requested", "medium"),
    "assign": ("Assigned to you", "medium"),
    "mention": ("You were mentioned", "medium"),
    "team_mention": ("Your team was mentioned", ""),
    "author": ("Activity on your thread", ""),
    "ci_activity": ("Workflow run", ""),
    "comment": ("Activity where you commented", ""),
    "manual": ("Activity", "low"),
    "subscribed": ("Activity", "low"),
}
_PAGES_ON_THE_WEB = {"pulls": "pull", "issues": "issues", "commits": "commit", "discussions": "discussions"}


class _Thread(NamedTuple):
    updated: int
    news: News


def _thread(item: Any) -> _Thread | None:
    """Parse a notification. A malformed one gives None, so that it does not fail the others."""
    try:
        subject, repository = item["subject"], item.get("repository") or {}
        reason = re.sub(r"\W", "_", item.get("reason") or "other")[:60]
        wording, urgency = _REASONS.get(reason, (reason.replace("_", " ").capitalize(), ""))
        where, link = repository.get("full_name") or "GitHub", repository.get("html_url") or ""
        if found := re.search(rf"/({'|'.join(_PAGES_ON_THE_WEB)})/(\w+)$", subject.get("url") or ""):
            where += f"@{found[2][:7]}" if found[1] == "commits" else f"#{found[2]}"
            link = link and f"{link}/{_PAGES_ON_THE_WEB[found[1]]}/{found[2]}"
        summary = clip(one_line(f"{wording} in {where}: {subject['title']}"), 1000)
        news = News(mark(item["id"], item["updated_at"]), summary, f"github.{reason}", one_line(link)[:2000], urgency)
        return _Thread(seconds_of(item["updated_at"]), news)
    except (AttributeError, LookupError, TypeError, ValueError):
        return None


def _threads(answer: Answer) -> list[_Thread]:
    try:
        items = json.loads(answer.body)
    except (ValueError, RecursionError):
        items = None
    if not isinstance(items, list):
        hint = "Check the API's address. For GitHub Enterprise Server it is https://HOST/api/v3."
        raise SourceError("bad_source", "The answer is not a list of notifications.", hint)
    return list(filter(None, map(_thread, items)))


def _rate_limit_wait(answer: Answer, now: float) -> float:
    if answer.header("X-RateLimit-Remaining") != "0":
        return 0
    return min(max(answer.number("X-RateLimit-Reset") - now, _LEAST_LIMIT_WAIT), DAY)


def _failure(answer: Answer, now: float) -> SourceError:
    failure = answer.failure(now)
    # A secondary limit may be a 403 with no header to tell it from a refused token.
    is_limited = answer.status == 429 or (answer.status == 403 and b"rate limit" in answer.body.lower())
    wait = max(failure.wait, _rate_limit_wait(answer, now), _LEAST_LIMIT_WAIT * is_limited)
    if answer.status in (403, 429) and wait:
        return SourceError("rate_limited", "GitHub's rate limit is reached.", "Wait until it is lifted.", wait=wait)
    if answer.status in (401, 403):
        hint = "Run `amem source add github` with a classic personal access token that has the scope `notifications`."
        return SourceError("source_refused", f"GitHub refused the token ({answer.status}).", hint)
    return failure


def _collapse_bursts(news: list[News]) -> tuple[News, ...]:
    """Collapse the oldest events of a burst into one, per reason so that one kind cannot bury another.

    `news` must be oldest first.
    """
    lists: list[News] = []
    listed: set[News] = set()
    for topic in dict.fromkeys(each.topic for each in news):
        if len(alike := [each for each in news if each.topic == topic]) > MOST_EVENTS:
            listed.update(burst := alike[: 1 - MOST_EVENTS])
            lines = "\n".join(f"{each.summary} {each.detail}" for each in reversed(burst))
            summary = f"{len(burst)} more GitHub notifications: {topic.partition('.')[2].replace('_', ' ')}"
            named = mark(*sorted(each.mark for each in burst))
            lists.append(News(named, summary, topic, clip(lines, LIST_BYTES), burst[0].urgency))
    return (*lists, *(each for each in news if each not in listed))


def read(source: Source, memo: dict[str, Any], conditions: dict[str, str], fetcher: Fetcher, now: float) -> Reading:
    def page(url: str, headers: dict[str, str]) -> Answer:
        answer = fetcher.get(url, {"Accept": "application/vnd.github+json", **headers}, token=source.token)
        if answer.status != 200 and not (answer.status == 304 and headers):
            raise _failure(answer, now)
        return answer

    answer = first = page(f"{source.address}/notifications?per_page=50", conditions)
    interval = min(first.number("X-Poll-Interval"), DAY)
    if first.status == 304:
        return Reading(conditions, interval=max(interval, _rate_limit_wait(first, now)))
    seen, floor = set(memo.get("seen", [])), memo.get("floor", 0)
    threads: list[_Thread] = []
    for number in range(1, _MOST_PAGES + 1):
        threads += (listed := _threads(answer))
        # The latest come first, so after a page without news there is none.
        if not answer.next_page or all(each.news.mark in seen or each.updated <= floor for each in listed):
            break
        if not same_origin(source.address, answer.next_page):
            raise SourceError("bad_source", "The next page is on another host.", "Check the API's address.")
        if number < _MOST_PAGES:
            answer = page(answer.next_page, {})
    else:
        # Older threads were not fetched. They must not count as new when they move up the list.
        memo = {**memo, "floor": min(each.updated for each in threads)}
    unseen = {each.news.mark: each.news for each in sorted(threads) if each.updated > floor}
    news = _collapse_bursts([each for named, each in unseen.items() if named not in seen]) if "seen" in memo else ()
    marks = remembered((each.news.mark for each in threads), memo.get("seen", []))
    return Reading(
        first.conditions(), news, {**memo, "seen": marks}, interval=max(interval, _rate_limit_wait(answer, now))
    )
