import json


def tell(a, shell, tmp_path):
    transcript = tmp_path / "learned.jsonl"
    line = {"type": "user", "uuid": "u", "sessionId": "s", "cwd": str(a.cwd), "message": {"content": "Fix the build"}}
    transcript.write_text(json.dumps(line) + "\n")
    shell("learn on", "--auto")
    shell("learn from", transcript)
    shell("learn")
    shell("learn off")
