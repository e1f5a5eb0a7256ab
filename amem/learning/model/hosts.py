"""Asking a host's own program once, on the user's plan: without tools, hooks, MCP servers or a project.

A version that does not know one of these options refuses to run, which is better than running with tools.
"""

import json
import os
import re
import shutil
import tempfile
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from amem.base import actor, files
from amem.base.llm.errors import ModelError
from amem.base.llm.providers import Task
from amem.base.privacy.display import clip
from amem.learning.model.settings import TIMEOUT
from amem.storage.store import Store
from amem.work.tasks import programs

_MOST_OUTPUT_BYTES = 1 << 24
_SAID_BYTES = 300
# Even with no tools, a host attaches the file that `@path` names, and Codex the skill that `$name` does.
_MENTIONS = {"@": "\N{FULLWIDTH COMMERCIAL AT}", "$": "\N{FULLWIDTH DOLLAR SIGN}"}
# A job inherits these from the hook that started it. They tie a host to that session, its editor or its project.
_NOT_INHERITED = (
    *actor.MARKERS, "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_ENV_FILE", "GEMINI_PROJECT_DIR", "GEMINI_CWD", "GEMINI_SESSION_ID",
    "GEMINI_CLI_IDE_SERVER_PORT", "GEMINI_CLI_IDE_WORKSPACE_PATH", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
)  # fmt: skip

_CODEX_FEATURES = (
    "apps", "code_mode", "code_mode_only", "goals", "hooks", "image_generation", "memories", "multi_agent",
    "multi_agent_v2", "plugins", "shell_snapshot", "shell_tool", "sleep_tool", "tool_suggest", "unified_exec",
    "view_image",
)  # fmt: skip
_CODEX_SETTINGS = (
    "agents.enabled=false", "include_environment_context=false", "include_permissions_instructions=false", "notify=[]",
    "project_doc_max_bytes=0", "project_root_markers=[]", "skills.include_instructions=false", "web_search=disabled",
    "tools.experimental_request_user_input.enabled=false", "tools.update_plan.enabled=false",
)  # fmt: skip
# Some tools come with the model's entry in Codex's catalog, whatever the settings say.
_CODEX_MODEL: dict[str, object] = {
    "apply_patch_tool_type": None, "experimental_supported_tools": [], "multi_agent_version": None,
    "supports_search_tool": False, "tool_mode": None,
}  # fmt: skip
_GEMINI_SETTINGS = {
    "context": {"includeDirectoryTree": False, "memoryBoundaryMarkers": []},
    "experimental": {"autoMemory": False, "enableAgents": False},
    "hooksConfig": {"enabled": False},
    "ide": {"enabled": False},
    "skills": {"enabled": False},
    "tools": {"core": [], "discoveryCommand": "", "sandbox": False},
    # It would send one tool that declares no function, which Google's API has been known to refuse.
    "modelConfigs": {
        "customOverrides": [
            {
                "match": {"isChatModel": True},
                "modelConfig": {"generateContentConfig": {"httpOptions": {"extraBody": {"tools": []}}}},
            }
        ]
    },
}


class NotAskedError(ModelError):
    """Nothing was sent, so the call cost nothing."""


class _Call:
    def __init__(self, store: Store, host: str, folder: Path) -> None:
        self._store, self._host = store, host
        self.folder, self.cwd = folder, folder / "empty"
        files.make_folder(str(self.cwd))
        self.env = {name: value for name, value in store.env.items() if name not in _NOT_INHERITED}
        # Its own session must not be learned from, and its crash reports go when the folder does.
        self.env |= {"AMEM_OFF": "1", "PWD": str(self.cwd), "TMPDIR": str(folder), "NO_COLOR": "1"}

    def file(self, name: str, text: str) -> str:
        files.replace(path := str(self.folder / name), text.encode())
        return path

    def run(self, *arguments: str, text: str = "", env: Mapping[str, str] | None = None) -> str:
        host, store = self._host, self._store
        if not (program := shutil.which(host, path=self.env.get("PATH"))):
            raise NotAskedError(f"`{host}` is not on the PATH. Install it, or set another learn.model.")
        argv, env = [os.path.abspath(program), *arguments], {**self.env, **(env or {})}
        with tempfile.TemporaryFile() as stdout:
            result = programs.run(
                argv, str(self.cwd), env, store.settings[TIMEOUT], store.screen, stdin=text.encode(), stdout=stdout
            )
            stdout.seek(0)
            output = stdout.read(_MOST_OUTPUT_BYTES).decode(errors="replace")
        if result.passed:
            return output
        if result.timed_out:
            raise ModelError(f"`{host}` {result.what}. If that lasts, raise learn.timeout.")
        said = _complaint(f"{result.output}\n{programs.screened(store.screen, output)}", text)
        raise (ModelError if text and result.started else NotAskedError)(
            f"`{host}` {result.what}{said and ': '}{said}. Check that it is logged in and up to date."
        )


def _complaint(output: str, sent: str) -> str:
    """The line that best says what went wrong. Codex repeats its input, which must not be kept with the error."""
    lines = [line for line in map(str.strip, output.splitlines()) if line not in sent]
    errors = [line for line in lines if "error" in line.lower() and not line.startswith("at ")]  # not a stack's frames
    return clip(max(errors or lines[-1:], key=len, default=""), _SAID_BYTES).rstrip(".")


def _claude(call: _Call, instructions: str, text: str) -> str:
    return call.run(
        "--print", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands",
        "--no-session-persistence", "--settings", call.file("settings.json", '{"disableAllHooks": true}'),
        "--system-prompt-file", instructions, text=text,
        env={"CLAUDE_CODE_MAX_RETRIES": "2"},  # or it retries a refused key until the deadline, and never says so
    )  # fmt: skip


def _user_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def _codex_servers(env: Mapping[str, str]) -> str:
    """Each must be turned off by name. Ignoring config.toml altogether would lose the user's model and provider."""
    config = Path(env.get("CODEX_HOME") or _user_home(env) / ".codex", "config.toml")
    try:
        names = tomllib.loads(files.read(str(config)).decode("utf-8-sig")).get("mcp_servers", {})
        return ",".join(f"{json.dumps(name, ensure_ascii=False)}={{enabled=false}}" for name in names)
    except (ValueError, TypeError) as error:
        raise NotAskedError(f"{config} is not valid: {error}. Correct it.") from None


def _codex_catalog(call: _Call) -> str:
    try:
        models = [model | _CODEX_MODEL for model in json.loads(call.run("debug", "models"))["models"]]
    except (ValueError, LookupError, TypeError):
        raise NotAskedError("`codex debug models` listed no models. Update Codex, or amem.") from None
    return call.file("models.json", json.dumps({"models": models}))


def _codex(call: _Call, instructions: str, text: str) -> str:
    settings = [
        *_CODEX_SETTINGS,
        *(f"features.{feature}=false" for feature in _CODEX_FEATURES),
        f"mcp_servers={{{_codex_servers(call.env)}}}",
        f"model_catalog_json={_codex_catalog(call)}",
        f"model_instructions_file={instructions}",
    ]
    options = [word for setting in settings for word in ("-c", setting)]
    return call.run("exec", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only", *options, "-", text=text)


def _gemini(call: _Call, instructions: str, text: str) -> str:
    call.file("empty/.gemini/settings.json", json.dumps(_GEMINI_SETTINGS))
    try:
        return call.run(
            "--extensions", "none", "--allowed-mcp-server-names", "amem-allows-none", "--approval-mode", "default",
            text=text, env={"GEMINI_SYSTEM_MD": instructions, "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        )  # fmt: skip
    finally:
        # It has no option to keep no transcript, and a purge would not reach that copy.
        home = Path(call.env.get("GEMINI_CLI_HOME") or _user_home(call.env))
        for marker in home.glob(".gemini/tmp/*/.project_root"):
            if os.path.normcase(os.fsdecode(files.read(str(marker)))) == os.path.normcase(call.cwd):
                files.remove_tree(str(marker.parent / "chats"))


_HOSTS = {"claude": _claude, "codex": _codex, "gemini": _gemini}


@contextmanager
def _scratch(store: Store) -> Iterator[Path]:
    """Not in /tmp, where others could plant settings above it. Always the same, since hosts list their folders."""
    folder = os.path.realpath(store.home.path("model-call"))
    files.remove_tree(folder)
    try:
        yield Path(folder)
    finally:
        files.remove_tree(folder)


def ask(store: Store, host: str, task: Task, text: str) -> str:
    """Raises ModelError. Only one call may run in a home at a time."""
    for sign, harmless in _MENTIONS.items():
        text = text.replace(sign, harmless)
    with _scratch(store) as folder:
        call = _Call(store, host, folder)
        answer = _HOSTS[host](call, call.file("instructions.md", task.instructions), text)
    for sign, harmless in _MENTIONS.items():
        answer = re.sub(rf"(?i){harmless}|\\u{ord(harmless):x}", sign, answer)  # as itself, or as JSON escapes it
    return answer
