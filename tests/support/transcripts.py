"""Made-up transcripts in the hosts' formats."""

import json
import time
import uuid

from amem.base.times import stamp
from tests.support.world import DAY


def claude(role, content, cwd, *, days_ago=0, session="claude-1", **fields):
    return {
        "type": role,
        "uuid": str(uuid.uuid4()),
        "sessionId": session,
        "cwd": str(cwd),
        "timestamp": stamp(time.time() - days_ago * DAY),
        "message": {"role": role, "content": content},
        **fields,
    }


def codex(kind, **payload):
    return {"timestamp": stamp(time.time()), "type": kind, "payload": payload}


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def write(machine, *records, name="session.jsonl"):
    path = machine.user_home / "transcripts" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8", newline="") as file:
        file.write(jsonl(*records))
    return path


def capture(machine, *texts):
    """Turn capture on, and import these as the person's words."""
    with machine.open() as memory:
        memory.config.set("capture.transcripts", "true")
        return memory.history.import_path(write(machine, *(claude("user", text, machine.cwd) for text in texts)))


def claude_tool(name, given, cwd, result="", details=None, **fields):
    """A tool call and its result."""
    call = f"toolu_{uuid.uuid4().hex}"
    return (
        claude("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}], cwd, **fields),
        claude("user", [{"type": "tool_result", "tool_use_id": call, "content": result}], cwd,
               toolUseResult=details or {"stdout": result}, **fields),
    )  # fmt: skip


def codex_item(kind, **fields):
    return codex("event_msg", type="item_completed", item={"type": kind, "id": uuid.uuid4().hex, **fields})
