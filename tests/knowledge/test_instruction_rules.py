"""A rule from an instruction file keeps its meaning."""

import pytest

from amem.knowledge.instructions.head import fits, with_head
from amem.knowledge.instructions.rules import InstructionFile
from tests.support.instruction_files import bring, save, served

REASON = "The suite takes forty minutes on the laptop. " * 6
STEPS = "1. Open a folder\n2. Add it to `registry.toml`\n3. Run `make index`"


def cut(text):
    return [rule.text for rule in InstructionFile(text).rules()]


@pytest.mark.parametrize(
    ("above", "label"),
    [
        ("# Limits\n## Ask first", "Ask first: "),
        ("## Anti-patterns", "Anti-patterns: "),
        ("## Only on Windows", "Only on Windows: "),
        ("## Red flags", "Red flags: "),
        ("## 禁止事项", "禁止事项: "),
        ("## Never\n### Prices", "Prices: Never: "),
        ("## Frontend\n### Rules", "Frontend: "),
        ("## 3. **Billing:**", "Billing: "),
        ("**Don't**\n", "**Don't**\n- "),
        ("<never>", "never: "),
        ("# My app", ""),
        ("## Coding guidelines", ""),
        ("## Dos and Don'ts", ""),
    ],
)
def test_a_rule_keeps_what_forbids_or_limits_it(above, label):
    assert cut(f"{above}\n- Use floats\n\n</never>") == [f"{label}Use floats"]


def test_a_long_list_repeats_its_lead_in():
    items = [f"Edit the generated file number {n} by hand, in any way at all" for n in range(5)]
    expected = [f"Never: {item}" for item in items]
    assert cut("Never:\n" + "".join(f"- {item}\n" for item in items)) == expected
    assert cut("- **Never:**\n" + "".join(f"  - {item}\n" for item in items)) == expected


@pytest.mark.parametrize(
    "steps",
    [STEPS, "1. Build\n\n```\nmake\n```\n\nThat is slow.\n\n2. Tag", "### Step 1: Build\nRun make\n### Step 2\nTag"],
)
def test_steps_stay_one_note(steps):
    assert cut(f"## Releasing\n{steps}\n## Rules\n1. Use uv\n2. Be brief\n") == [
        f"Releasing:{' ' if steps[0] == '#' else chr(10)}{steps}",
        "Use uv",
        "Be brief",
    ]


def test_a_reason_or_an_exception_stays_with_its_rule():
    assert cut("Never mock.\n\n**Why:** It hid a bug.\n\n- Use uv\n- Exception: the docs\n") == [
        "Never mock.\n\n**Why:** It hid a bug.",
        "Use uv\n\nException: the docs",
    ]


@pytest.mark.parametrize(
    "block",
    [
        "<claude-mem-context>\n# Recent Activity\n\n*No entries yet*\n</claude-mem-context>",
        "<!-- BEGIN:tool-rules -->\n# Tool\n\nAlways read the guide.\n<!-- END:tool-rules -->",
        "<!-- tool:start v2 -->\n- Always index\n<!-- tool:end -->",
        "<!-- tool: generated -->\n- Always index\n<!-- /tool -->",
        "This file provides guidance to Claude Code (claude.ai/code) when working with code in this repository.",
        "- [Setup](#setup)\n\n[![CI](badge.svg)](https://example.com)\n\n<br>",
    ],
)
def test_tags_and_generated_blocks_are_no_notes(block):
    assert cut(f"{block}\n\n- Use uv\n") == ["Use uv"]


def test_what_the_user_wrote_between_tags_or_markers_is_kept():
    assert cut("<!-- review: rules from past reviews -->\n- Use uv\n<!-- /review -->") == ["Use uv"]
    text = "<rules>\n- Use uv\n</rules>\n<!-- MANUAL ADDITIONS START -->\n- Be brief\n<!-- MANUAL ADDITIONS END -->\n"
    assert cut(text + "\n```\n<div>\n```") == ["Use uv", "Be brief\n```\n<div>\n```"]


@pytest.mark.parametrize(
    ("text", "is_order"),
    [
        ("**Side panel**: Always-visible list of open files", False),
        ("The id is never null, and the parser never throws", False),
        ("`--never` turns it off", False),
        ("When it fails, ask me", True),
        ("Handlers that\n  are public must log", True),
    ],
)
def test_a_description_is_no_order(text, is_order):
    assert [rule.is_order for rule in InstructionFile(f"## Features\n- {text}").rules()] == [is_order]


@pytest.mark.parametrize(
    ("text", "head"),
    [
        (f"Run only the affected tests. {REASON}", "Run only the affected tests."),
        (f"Run the linter, e.g. Ruff. Never skip it. {REASON}", "Run the linter, e.g. Ruff. Never skip it."),
        (f"Never run the suite because {'it is slow and ' * 20}dull", "Never run the suite"),
        (f"Never run the suite because {'it is slow and ' * 20}dull, unless asked", None),
        (f"Never run the whole suite.\n\n{REASON}Exception: before a release.", None),
        (f"Run only the changed tests.\n\n**Why:** {REASON}\n\nWait unless asked.", "Run only the changed tests."),
        (f"Always run one of these:\n\n- {REASON}", None),
    ],
)
def test_a_head_is_whole_or_there_is_none(text, head):
    laid_out = with_head(text)
    first = laid_out.partition("\n\n")[0]
    assert (first if fits(first) else None) == head and laid_out.split() == text.split()


def test_feedback_without_a_short_opening_gets_its_description(a):
    body = "Tests of " + "the one package and " * 15 + "no other are run"
    bring(a, "memory/tests.md", f"---\nname: t\ndescription: Run few tests\ntype: feedback\n---\n{body}\n")
    assert served(a) == [f"Run few tests\n\n{body}"]


def test_globs_and_folders_become_paths(a):
    for name, front in {
        ".cursor/rules/a.mdc": "globs: *.sql, db/*.{ts,js}\nalwaysApply: false",
        ".cursor/rules/b.mdc": "globs: *.sql\nalwaysApply: true",
        ".cursor/rules/c.mdc": "description: For releases\nglobs:\nalwaysApply: false",
        ".claude/rules/d.md": 'paths: ["**/*"]',
        ".github/instructions/e.instructions.md": 'applyTo: "db/**"',
        "web/.cursor/rules/f.mdc": "globs: /src/",
        "web/CLAUDE.md": "",
    }.items():
        save(a.cwd / name, f"---\n{front}\n---\n- Use {name.rpartition('/')[2][0]}\n")
    bring(a, ".")
    assert {note.text: (note.kind, note.paths) for note in a.notes()} == {
        "Use a": ("preference", ["*.sql", "db/*.ts", "db/*.js"]),
        "Use b": ("preference", []),
        "Use c": ("finding", []),
        "Use d": ("preference", []),
        "Use e": ("preference", ["db/**"]),
        "Use f": ("preference", ["web/src"]),
        "Use C": ("preference", ["web"]),
    }
