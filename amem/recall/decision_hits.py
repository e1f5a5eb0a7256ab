"""Questions as search results."""

import sqlite3
from collections.abc import Sequence
from itertools import islice

from amem.base import times
from amem.base.home import PERSONAL
from amem.knowledge.search import hits, query_terms
from amem.knowledge.search.hits import CheckpointHit
from amem.storage.index.query import spaces_holding
from amem.work.decisions import queries, summary
from amem.work.decisions.model import Checkpoint


def _hit(found: Checkpoint, space: str, score: float, terms: Sequence[query_terms.Term]) -> CheckpointHit:
    outcome = f"→ {found.choice}" if found.choice else " | ".join(found.options)
    parts = (found.question, outcome, found.say != found.choice and found.say, found.why and f"({found.why})")
    text, score = " ".join(part for part in parts if part), float(f"{score:.4g}")
    snippet, highlights = hits.make_snippet(text, [term.word for term in terms], terms)
    return CheckpointHit(
        id=found.id, kind="checkpoint", title=None, text=text, scope="project" if found.project else "shared",
        project=found.project, tier="long", status=found.status, at=found.at, by=found.by, paths=found.paths, tags=[],
        ref=None, topic=None, route=None, profile=None, stale=False, score=score, snippet=snippet,
        highlights=highlights, explain={"words": score}, space=space,
    )  # fmt: skip


def search(
    db: sqlite3.Connection,
    text: str,
    project_keys: Sequence[str] | None,
    since: float | None,
    limit: int | None,
    space: str | None = None,
) -> list[CheckpointHit]:
    """Without `project_keys`, in all projects."""
    if not (terms := query_terms.parse(text).terms):
        return []
    match = " OR ".join(f"({form})" for term in terms for form in (term.exact, term.loose) if form)
    where = summary.in_projects(project_keys)
    found = (
        (state.checkpoint(), spaces_holding(db, state.id) or [PERSONAL], score)
        for state, score in queries.matching(db, match, where)
    )
    wanted = (
        _hit(checkpoint, space or min(spaces), score, terms)
        for checkpoint, spaces, score in found
        if (not space or space in spaces) and (since is None or times.seconds_of(checkpoint.at) >= since)
    )
    return list(islice(wanted, limit))
