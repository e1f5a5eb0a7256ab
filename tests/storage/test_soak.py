"""A short run of scripts/soak.py."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SOAK = Path(__file__).parents[2] / "scripts" / "soak.py"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the soak needs fork and SIGKILL")
def test_killed_commands_lose_nothing_and_need_no_repair():
    result = subprocess.run([sys.executable, SOAK, "--kills", "12"], capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["kills"] == {"add": 2, "import": 2, "reindex": 2, "purge": 2, "sync": 2, "move": 2}
    assert report["acknowledged_notes"] and report["acknowledged_purges"]
