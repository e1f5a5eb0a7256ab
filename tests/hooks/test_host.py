"""Telling which host ran a hook whose command names none."""

import os

import pytest

from amem.hooks.host import Event

IN_CLAUDES_SHELL = {"CLAUDECODE": "1"}
AT = "2026-05-08T13:56:00Z"


@pytest.mark.parametrize(
    ("fields", "env", "host"),
    [
        ({}, {}, ""),
        ({"transcript_path": "/tmp/t.jsonl"}, {"GEMINI_API_KEY": "k", "CODEX_HOME": "/c", "CLAUDECODE": "0"}, ""),
        ({"transcript_path": 7, "hook_event_name": []}, {}, ""),
        ({}, IN_CLAUDES_SHELL, "claude"),
        ({}, {"CODEX_THREAD_ID": "t"}, "codex"),
        ({}, {"GEMINI_CLI": "1"}, "gemini"),
        ({}, {"CLAUDE_PROJECT_DIR": "/app", "CODEX_THREAD_ID": "t"}, "claude"),
        ({}, {"CLAUDE_PROJECT_DIR": "/app", "GEMINI_PROJECT_DIR": "/app"}, "gemini"),
        ({}, {"CLAUDE_PROJECT_DIR": "/app", "CURSOR_PROJECT_DIR": "/app"}, "cursor"),
        ({}, {"CLAUDE_PROJECT_DIR": "/app", "COPILOT_CLI": "1"}, "copilot"),
        ({"transcript_path": "/u/.claude/projects/-u-app/1.jsonl"}, {"GEMINI_CLI": "1"}, "claude"),
        ({"transcript_path": "/u/.codex/moved/projects/-u-app/1.jsonl"}, {}, "claude"),
        ({"transcript_path": r"C:\moved\projects\C--app\1.jsonl"}, {}, "claude"),
        ({"transcript_path": "/moved/sessions/2026/05/08/rollout-1.jsonl"}, IN_CLAUDES_SHELL, "codex"),
        ({"transcript_path": "/u/.codex/sessions/1.jsonl"}, IN_CLAUDES_SHELL, "codex"),
        ({"transcript_path": "/u/.gemini/tmp/projects/chats/session-1.jsonl"}, IN_CLAUDES_SHELL, "gemini"),
        ({"transcript_path": "/u/.cursor/projects/app/1.jsonl"}, {}, "cursor"),
        ({"transcript_path": "/u/Code/GitHub.copilot-chat/transcripts/1.jsonl"}, {}, "copilot"),
        ({"transcript_path": None, "model": "gpt"}, IN_CLAUDES_SHELL, "codex"),
        ({"turn_id": "1"}, IN_CLAUDES_SHELL, "codex"),
        ({"hook_event_name": "BeforeAgent"}, IN_CLAUDES_SHELL, "gemini"),
        ({"transcript_path": "", "timestamp": AT}, IN_CLAUDES_SHELL, "gemini"),
        ({"hook_event_name": "SessionStart", "timestamp": AT}, {"CLAUDE_PROJECT_DIR": "/app"}, "copilot"),
        ({"sessionId": "1", "hookEventName": "SessionStart"}, IN_CLAUDES_SHELL, "copilot"),
        ({"hook_event_name": "sessionStart"}, IN_CLAUDES_SHELL, "cursor"),
        ({"hook_event_name": "SessionStart", "cursor_version": "3.0"}, {"CLAUDE_PROJECT_DIR": "/app"}, "cursor"),
    ],
)
def test_the_payload_tells_the_host_and_failing_that_the_environment(monkeypatch, fields, env, host):
    monkeypatch.setattr(os, "environ", env)
    assert Event(fields).host == host
