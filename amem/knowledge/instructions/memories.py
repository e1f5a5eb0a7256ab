"""The texts that notes are made of in agents' own memory files."""

import re

from amem.knowledge.instructions.document import Document, parse
from amem.knowledge.instructions.head import with_head


def topic_as_written(document: Document) -> str:
    return document.body or document.value("description")


def topic_text(document: Document) -> str:
    """The text of one of Claude Code's topic files. Feedback, which is a rule, gets a head."""
    text = topic_as_written(document)
    is_rule = document.value("type").lower() == "feedback"
    return with_head(text, document.value("description")) if is_rule else text


def without_task_numbers(bullet: str) -> str:
    """Codex ends a bullet with the tasks that it was learnt in."""
    numbers = re.match(r"(?:\]\d+ ksaT\[\s*)*", bullet[::-1])  # backwards, so that only the end is searched
    return bullet[: len(bullet) - numbers.end()] if numbers else bullet


def texts(file_text: str, *, is_list: bool) -> list[str]:
    """Every text that a note from this file may have. A list, MEMORY.md, has one for each bullet."""
    document = parse(file_text)
    if not is_list:
        return [topic_text(document), topic_as_written(document)]
    return [text for excerpt in document.excerpts() for text in (excerpt.text, without_task_numbers(excerpt.text))]
