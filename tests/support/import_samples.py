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
REST_ADR = (
    ".. _adr-1:\n\n==========\nADR-1: XML\n==========\n\n:Status: Accepted\n:Date: 2025-03-01 (from memory)\n\n"
    "..\n   a comment\n\nContext\n-------\n\nNobody reads it.\n\n2. Decision\n-----------\n\nDrop ``feed.xml``.\n"
)
ASCIIDOC_ADR = (
    "= ADR-2: Kafka\n:toc:\n:revdate: 2025-03-01\n\n// a comment\n== Status\n\nAkzeptiert\n\n== Kontext\n\n"
    "[source,sh]\n----\n== kein Titel\n----\n\n== Entscheidung\n\n* Wir nehmen Kafka.\n"
)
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
    "memory-bank": (
        "activeContext.md",
        "# Active Context\n\n_What is going on._\n\n## Decisions\n\n- Tokens replace cookies\n\n## Next\n\n[To do]\n",
        [("decision", "Tokens replace cookies")],
    ),
    "beads": (
        "issues.jsonl",
        '{"id":"app-1","title":"Slow cart","status":"open","priority":1,"issue_type":"bug",'
        '"comments":[{"text":"Only on Mondays"}],"created_at":"2025-03-01T10:00:00.123456789Z"}\n'
        '{"id":"app-2","title":"Gone","status":"tombstone","priority":2}\n',
        [("fail", "Slow cart (open)\n\nComment: Only on Mondays")],
    ),
    "engram": ("engram.json", json.dumps(ENGRAM, indent=2), [("fail", "Two writers deadlock")]),
    "mem0": (
        "mem0.json",
        json.dumps({"results": [{"id": "m1", "memory": "Works on Linux", "created_at": "2025-03-01T12:00:00Z"}]}),
        [("finding", "Works on Linux")],
    ),
}
