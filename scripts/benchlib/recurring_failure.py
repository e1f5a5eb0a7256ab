"""Two made-up sessions that overcome the same failures, so that a home has notes for the failure hook."""

import json

FAILURES = 200


def output(number):
    """As long as a test run's, with the error at its end."""
    passed = "".join(f"tests/test_{part}.py ........ [ {part}%]\n" for part in range(60))
    return f"Exit code 1\n{passed}ModuleNotFoundError: No module named 'lib{chr(97 + number % 26)}{number // 26}'"


def write(folder, cwd):
    folder.mkdir()
    for session in ("one", "two"):
        rows = []
        for number in range(FAILURES):
            for command, error in ((f"check{number}", output(number)), (f"uv run check{number}", "")):
                call = f"{session} {command}"
                use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
                result = {"type": "tool_result", "tool_use_id": call, "content": error, "is_error": bool(error)}
                for role, block in (("assistant", use), ("user", result)):
                    place = {"uuid": f"{call} {role}", "sessionId": session, "cwd": str(cwd)}
                    rows.append({"type": role, **place, "message": {"role": role, "content": [block]}})
        (folder / f"{session}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
