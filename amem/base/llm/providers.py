"""How each kind of endpoint is asked, and where its reply has the text and the tokens."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

# Room for a model that reasons before it answers.
_MAX_TOKENS = 2000


class Task(NamedTuple):
    instructions: str
    # Of the answer.
    schema: Mapping[str, object]


class Dialect(NamedTuple):
    url: str
    # The variable that usually holds the key for that URL.
    key_env: str
    path: str
    headers: Mapping[str, str]
    # The request for a message, less the model.
    request: Callable[[Task, str], dict[str, object]]
    text: Callable[[Any], Any]
    tokens: Callable[[Any], tuple[Any, Any]]


def _chat(task: Task, message: str) -> list[dict[str, str]]:
    return [{"role": "system", "content": task.instructions}, {"role": "user", "content": message}]


DIALECTS = {
    "ollama": Dialect(
        url="http://127.0.0.1:11434",
        key_env="",
        path="/api/chat",
        headers={},
        request=lambda task, message: {
            "messages": _chat(task, message),
            "stream": False,
            "format": task.schema,
            "options": {"temperature": 0},
        },
        text=lambda reply: reply["message"]["content"],
        tokens=lambda reply: (reply.get("prompt_eval_count"), reply.get("eval_count")),
    ),
    "openai": Dialect(
        url="https://api.openai.com",
        key_env="OPENAI_API_KEY",
        path="/v1/chat/completions",
        headers={},
        request=lambda task, message: {
            "messages": _chat(task, message),
            "max_completion_tokens": _MAX_TOKENS,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "verdict", "strict": True, "schema": task.schema},
            },
        },
        text=lambda reply: reply["choices"][0]["message"]["content"],
        tokens=lambda reply: (reply["usage"].get("prompt_tokens"), reply["usage"].get("completion_tokens")),
    ),
    "anthropic": Dialect(
        url="https://api.anthropic.com",
        key_env="ANTHROPIC_API_KEY",
        path="/v1/messages",
        headers={"anthropic-version": "2026-10-21"},
        request=lambda task, message: {
            "system": task.instructions,
            "messages": [{"role": "user", "content": message}],
            "max_tokens": _MAX_TOKENS,
            "output_config": {"format": {"type": "json_schema", "schema": task.schema}},
        },
        text=lambda reply: "".join(block["text"] for block in reply["content"] if block["type"] == "text"),
        tokens=lambda reply: (reply["usage"].get("input_tokens"), reply["usage"].get("output_tokens")),
    ),
}
