"""A small file in each format: its name, its text, and the (kind, text) of the notes and rules in it."""

import json

_ROW = {"session_id": "s", "project": "app", "scope": "project", "created_at": "2025-03-01 12:00:00"}
ENGRAM = {
    "version": "0.1.0",
    "exported_at": "2025-04-01 00:00:00",
    "sessions": None,
    "observations": [
        {"id": 1, "type": "bugfix", "title": "Lock", "content": "Two writers deadlock", **_ROW},
        {"id": 2, "type": "decision", "title": "Gone", "content": "Gone", "deleted_at": "2025-03-02 00:00:00", **_ROW},
    ],
    "prompts": None,
}
SAMPLES = {
    "instructions": (
        "CLAUDE.md",
        "# App\n\n- Always use pnpm\n- The café API lives in api/\n\n"
        "<!-- amem:setup begin -->\n- Search amem first\n<!-- amem:setup end -->\n",
        [("finding", "The café API lives in api/"), ("preference", "Always use pnpm")],
    ),
    "claude-memory": (
        "deploy.md",
        "---\nname: Deploy\ndescription: how: it ships\nmetadata:\n  type: project\n  modified: 2025-03-01\n---\n"
        "Deploys go out on Tuesdays\n",
        [("finding", "Deploys go out on Tuesdays")],
    ),
    "codex-memory": (
        "MEMORY.md",
        "# Task Group: Builds\n\nscope: builds\napplies_to: cwd=/elsewhere/app; reuse_rule=any\n\n## Task 1: Fix\n\n"
        "- a keyword\n\n## User preferences\n\n- Short answers [Task 1]\n\n"
        "## Failures and how to do differently\n\n- The cache hid the fault\n",
        [("fail", "The cache hid the fault"), ("preference", "Short answers")],
    ),
    "adr": (
        "0001-use-sqlite.md",
        "# 1. Use SQLite\n\nDate: 2025-03-01\n\n## Status\n\nAccepted\n\n## Context\n\nOne user.\n\n"
        "## Decision\n\nSQLite it is.\n",
        [("decision", "SQLite it is.\n\n## Context\n\nOne user.")],
    ),
    "basic-memory": (
        "coffee.md",
        "---\ntitle: Coffee\ntype: note\npermalink: coffee\ntags: food, home\n---\n## Observations\n\n"
        "- [decision] Pour over #brew\n\n## Relations\n\n- pairs_with [[Cake]]\n",
        [("decision", "Pour over"), ("finding", "## Relations\n\n- pairs_with [[Cake]]")],
    ),
    "markdown": (
        "ports.md",
        "---\ndate: 2025-03-01\ntags: [ops]\n---\n# Ports\n\nStaging listens on 8443.\n",
        [("finding", "Staging listens on 8443.")],
    ),
    "server-memory": (
        "memory.jsonl",
        '{"type":"entity","name":"api","entityType":"service","observations":["is written in Go"]}\n'
        '{"type":"relation","from":"api","to":"db","relationType":"reads_from"}\n',
        [("finding", "api reads from db"), ("finding", "api: is written in Go")],
    ),
    "engram": ("engram.json", json.dumps(ENGRAM, indent=2), [("fail", "Two writers deadlock")]),
    "mem0": (
        "mem0.json",
        json.dumps({"results": [{"id": "m1", "memory": "Works on Linux", "created_at": "2025-03-01T12:00:00Z"}]}),
        [("finding", "Works on Linux")],
    ),
}
