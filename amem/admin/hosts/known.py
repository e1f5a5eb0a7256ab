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
    # The servers file from a project's root, if it is not `servers_file` in the host's folder.
    project_servers_file: str = ""
    servers_beside_folder: bool = False
    # Whether handlers are listed directly under their event, not in groups. Such a file also has a version.
    flat: bool = False
    timeout_units_per_second: int = 1
    timeout_key: str = "timeout"
    # Whether Cursor runs these hooks. It passes the input as a here-document after the command.
    run_by_cursor: bool = False
    # Whether the hooks file is a JavaScript plugin that setup generates, rather than settings.
    has_js_plugin: bool = False
    # The key under which its JSON settings list MCP servers.
    servers_key: tuple[str, ...] = ("mcpServers",)
    # Its folders in the user's home and in a project, if not `.NAME`. None if it has no settings for a project.
    home_folder: str = ""
    project_folder: str | None = ""
    # A variable that stands in for the first part of `home_folder`, or for the home, and what follows its value.
    parent_moved_by: tuple[str, ...] = ()
    # A variable that names the user's servers file.
    servers_moved_by: str = ""
    # The keys and the value in its hooks file that switch all hooks off.
    off_switch: tuple[tuple[str, ...], bool] | None = None

    def _moved_to(self, env: Mapping[str, str]) -> str:
        return _named_by(env, self.moved_by) or _named_by(env, self.parent_moved_by)

    def user_folder(self, env: Mapping[str, str]) -> str:
        return self._moved_to(env) or os.path.join(_user_home(env), self.home_folder or f".{self.name}")

    def folder_in(self, project_root: str) -> str:
        return os.path.join(project_root, self.project_folder or f".{self.name}")

    def is_installed(self, env: Mapping[str, str]) -> bool:
        on_path = (shutil.which(program, path=env.get("PATH", "")) for program in self.programs)
        return os.path.isdir(self.user_folder(env)) or any(on_path)

    def places(self, env: Mapping[str, str], project_root: str | None) -> Places:
        shared = project_root is not None
        folder = self.folder_in(project_root) if project_root else self.user_folder(env)
        hooks = Place(os.path.join(folder, self.hooks_file), shared)
        if shared and self.personal_hooks_file:
            hooks = Place(os.path.join(folder, self.personal_hooks_file), shared=False)
        if project_root and self.project_servers_file:
            servers = os.path.join(project_root, self.project_servers_file)
        elif self.servers_beside_folder:
            servers = os.path.join(self._moved_to(env) or _user_home(env), self.servers_file)
        else:
            servers = _named_by(env, (self.servers_moved_by,)) or os.path.join(folder, self.servers_file)
        return Places(hooks, Place(servers, shared), Place(os.path.join(folder, "skills", "amem", "SKILL.md"), shared))


def _named_by(env: Mapping[str, str], variable_and_path: tuple[str, ...]) -> str:
    value = variable_and_path and env.get(variable_and_path[0])
    return os.path.abspath(os.path.join(os.path.expanduser(value), *variable_and_path[1:])) if value else ""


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
        servers_beside_folder=True,
        run_by_cursor=True,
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
        steps=("Restart Cursor.",),
        project_steps=("Trust the workspace, or its hooks do not run.",),
        flat=True,
        run_by_cursor=True,
    ),
    Host(
        "copilot",
        "GitHub Copilot",
        programs=("copilot",),
        # By Claude Code's names, which VS Code knows too. None is PreToolUse, whose failure denies a call.
        hooks=(
            Hook("session-start", "SessionStart"),
            Hook("prompt", "UserPromptSubmit"),
            Hook("file", "PostToolUse", "Read|Edit|Write|Bash"),
            Hook("failure", "PostToolUse", "Bash"),
            Hook("compact", "PreCompact"),
            Hook("session-end", "SessionEnd"),
            Hook("session-start", "SubagentStart"),
        ),
        hooks_file=os.path.join("hooks", "amem.json"),
        servers_file="mcp-config.json",
        steps=("Start a new session.",),
        project_steps=("Trust the folder in Copilot, or it does not read the project's hooks and servers.",),
        moved_by=("COPILOT_HOME",),
        project_folder=".github",
        project_servers_file=os.path.join(".github", "mcp.json"),
        flat=True,
        timeout_key="timeoutSec",
        off_switch=(("disableAllHooks",), True),
    ),
    Host(
        "opencode",
        "OpenCode",
        programs=("opencode",),
        hooks=(
            Hook("session-start", "experimental.chat.system.transform"),
            Hook("prompt", "chat.message"),
            Hook("file", "tool.execute.after"),
            Hook("failure", "tool.execute.after"),
        ),
        hooks_file=os.path.join("plugins", "amem.js"),
        servers_file="opencode.json",
        steps=("Restart OpenCode.",),
        has_js_plugin=True,
        servers_key=("mcp",),
        home_folder=os.path.join(".config", "opencode"),
        parent_moved_by=("XDG_CONFIG_HOME", "opencode"),
    ),
    Host(
        "openclaw",
        "OpenClaw",
        programs=("openclaw",),
        hooks=(
            Hook("session-start", "before_prompt_build"),
            Hook("prompt", "before_prompt_build"),
            Hook("file", "tool result"),
            Hook("failure", "tool result"),
        ),
        hooks_file=os.path.join("extensions", "amem", "index.js"),
        servers_file="openclaw.json",
        steps=("Restart OpenClaw's gateway. If its settings have `plugins.allow`, add amem to that list.",),
        moved_by=("OPENCLAW_STATE_DIR",),
        has_js_plugin=True,
        servers_key=("mcp", "servers"),
        project_folder=None,
        parent_moved_by=("OPENCLAW_HOME", ".openclaw"),
        servers_moved_by="OPENCLAW_CONFIG_PATH",
    ),
)
HOSTS = {host.name: host for host in _ALL}
