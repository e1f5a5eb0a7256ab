"""The hosts, as data: where each keeps its settings, and what it calls things."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Hook(NamedTuple):
    name: str
    event: str
    matcher: str = ""
    # What earlier releases wrote. Any other matcher is the user's own.
    former_matchers: tuple[str, ...] = ()
    # Whether an earlier release's setup lacks it. Any other hook that is missing was left out on purpose.
    is_new: bool = False

    @property
    def seconds(self) -> int:
        # Codex allows no more than 3 at the end of a session.
        return {"session-start": 10, "session-end": 3}.get(self.name, 5)


class Place(NamedTuple):
    path: str
    # Whether the file may be committed, and so must hold nothing specific to this machine.
    shared: bool


class Places(NamedTuple):
    hooks: Place
    servers: Place
    skill: Place


@dataclass(frozen=True)
class Host:
    name: str
    title: str
    programs: tuple[str, ...]
    hooks: tuple[Hook, ...]
    hooks_file: str
    servers_file: str
    # What the user must still do after any setup, and in addition after a project's setup.
    steps: tuple[str, ...] = ()
    project_steps: tuple[str, ...] = ()
    # The environment variable that relocates the host's folder, and the folder's path below that variable's value.
    moved_by: tuple[str, ...] = ()
    # A project's hooks file that is not meant to be committed.
    personal_hooks_file: str = ""
    # If set, the servers file is beside the host's folder rather than in it, and has this name in a project.
    project_servers_file: str = ""
    # Whether handlers are listed directly under their event, not in groups. Such a file also has a version.
    flat: bool = False
    timeout_units_per_second: int = 1
    # Whether a hook that fails, such as a missing command, blocks every prompt.
    failure_blocks: bool = False
    # The keys and the value in its hooks file that switch all hooks off.
    off_switch: tuple[tuple[str, ...], bool] | None = None

    def _moved_to(self, env: Mapping[str, str]) -> str:
        value = self.moved_by and env.get(self.moved_by[0])
        return os.path.abspath(os.path.join(os.path.expanduser(value), *self.moved_by[1:])) if value else ""

    def user_folder(self, env: Mapping[str, str]) -> str:
        return self._moved_to(env) or os.path.join(_user_home(env), f".{self.name}")

    def is_installed(self, env: Mapping[str, str]) -> bool:
        on_path = (shutil.which(program, path=env.get("PATH", "")) for program in self.programs)
        return os.path.isdir(self.user_folder(env)) or any(on_path)

    def places(self, env: Mapping[str, str], project_root: str | None) -> Places:
        shared = project_root is not None
        folder = os.path.join(project_root, f".{self.name}") if project_root else self.user_folder(env)
        hooks = Place(os.path.join(folder, self.hooks_file), shared)
        if shared and self.personal_hooks_file:
            hooks = Place(os.path.join(folder, self.personal_hooks_file), shared=False)
        if not self.project_servers_file:
            servers = os.path.join(folder, self.servers_file)
        elif project_root:
            servers = os.path.join(project_root, self.project_servers_file)
        else:
            servers = os.path.join(self._moved_to(env) or _user_home(env), self.servers_file)
        return Places(hooks, Place(servers, shared), Place(os.path.join(folder, "skills", "amem", "SKILL.md"), shared))


def _user_home(env: Mapping[str, str]) -> str:
    return env.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")


# Not a command of its own, so that release 0.1.0 can run it too.
_SUBAGENT = Hook("session-start", "SubagentStart", is_new=True)
_ALL = (
    Host(
        "claude",
        "Claude Code",
        programs=("claude",),
        hooks=(
            Hook("session-start", "SessionStart"),
            Hook("prompt", "UserPromptSubmit"),
            Hook("file", "PreToolUse", "Read|Edit|Write|NotebookEdit|Bash", ("Read|Edit|Write|NotebookEdit",)),
            Hook("failure", "PostToolUseFailure", "Bash", is_new=True),
            Hook("stop", "Stop", is_new=True),
            Hook("session-end", "SessionEnd"),
            _SUBAGENT,
        ),
        hooks_file="settings.json",
        servers_file=".claude.json",
        steps=("Start a new session. Hooks run only in folders that you have trusted.",),
        project_steps=("Approve the project's MCP server when asked, and keep settings.local.json out of git.",),
        moved_by=("CLAUDE_CONFIG_DIR",),
        personal_hooks_file="settings.local.json",
        project_servers_file=".mcp.json",
        off_switch=(("disableAllHooks",), True),
    ),
    Host(
        "codex",
        "Codex",
        programs=("codex",),
        hooks=(
            Hook("session-start", "SessionStart"),
            Hook("prompt", "UserPromptSubmit"),
            Hook("file", "PreToolUse", "Bash|Edit|Write"),
            Hook("failure", "PostToolUse", "Bash", is_new=True),
            Hook("stop", "Stop", is_new=True),
            Hook("session-end", "SessionEnd"),
            _SUBAGENT,
        ),
        hooks_file="hooks.json",
        servers_file="config.toml",
        steps=("Open /hooks in Codex and trust amem's hooks. It skips each new or changed one until you do.",),
        project_steps=("Trust the project in Codex, or it does not read .codex.",),
        moved_by=("CODEX_HOME",),
    ),
    Host(
        "gemini",
        "Gemini CLI",
        programs=("gemini",),
        hooks=(
            Hook("session-start", "SessionStart"),
            Hook("prompt", "BeforeAgent"),
            Hook(
                "file", "AfterTool", "read_file|write_file|replace|run_shell_command", ("read_file|write_file|replace",)
            ),
            Hook("failure", "AfterTool", "run_shell_command", is_new=True),
            # With the trigger "auto" it fires on every turn, whether or not anything is then compressed.
            Hook("compact", "PreCompress", "manual"),
            Hook("stop", "AfterAgent", is_new=True),
            Hook("session-end", "SessionEnd"),
        ),
        hooks_file="settings.json",
        servers_file="settings.json",
        steps=("Start a new session. Hooks and MCP servers run only in folders that you have trusted.",),
        moved_by=("GEMINI_CLI_HOME", ".gemini"),
        timeout_units_per_second=1000,
        failure_blocks=True,
        off_switch=(("hooksConfig", "enabled"), False),
    ),
    Host(
        "cursor",
        "Cursor",
        programs=("cursor", "cursor-agent"),
        hooks=(
            Hook("session-start", "sessionStart"),
            Hook("prompt", "beforeSubmitPrompt"),
            Hook("file", "postToolUse", "Read|Write|Shell", ("Read|Write",)),
            Hook("failure", "postToolUseFailure", "Shell", is_new=True),
            Hook("compact", "preCompact"),
            Hook("stop", "stop", is_new=True),
            Hook("session-end", "sessionEnd"),
        ),
        hooks_file="hooks.json",
        servers_file="mcp.json",
        steps=("Restart Cursor. If it also loads Claude Code's hooks, the brief may come twice.",),
        project_steps=("Trust the workspace, or its hooks do not run.",),
        flat=True,
    ),
)
HOSTS = {host.name: host for host in _ALL}
