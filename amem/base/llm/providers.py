"""Each provider's request format, and where its reply has the text and the token counts."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


class Task(NamedTuple):
    # The system prompt.
    instructions: str
    # The JSON Schema of the answer. None asks for plain text.
    schema: Mapping[str, object] | None = None
    # What the answer is called, in the request and in errors. One word.
    name: str = "answer"
    # Room for a model that reasons before it answers. Ollama keeps its own limit.
    max_tokens: int = 2000


class Provider(NamedTuple):
    url: str
    # The variable that usually holds the key for that URL.
    key_env: str
    path: str
    headers: Mapping[str, str]
    # Builds the request body, except for the model's name.
    request: Callable[[Task, str], dict[str, object]]
    # Builds the extra request fields for a task that has a schema.
    json_format: Callable[[Task], dict[str, object]]
    text: Callable[[Any], Any]
    tokens: Callable[[Any], tuple[Any, Any]]


def _chat(task: Task, message: str) -> list[dict[str, str]]:
    return [{"role": "system", "content": task.instructions}, {"role": "user", "content": message}]


PROVIDERS = {
    "ollama": Provider(
        url="http://127.0.0.1:11434",
        key_env="",
        path="/api/chat",
        headers={},
        request=lambda task, message: {
            "messages": _chat(task, message),
            "stream": False,
            "options": {"temperature": 0},
        },
        json_format=lambda task: {"format": task.schema},
        text=lambda reply: reply["message"]["content"],
        tokens=lambda reply: (reply.get("prompt_eval_count"), reply.get("eval_count")),
    ),
    "openai": Provider(
        url="https://api.openai.com",
        key_env="OPENAI_API_KEY",
        path="/v1/chat/completions",
        headers={},
        request=lambda task, message: {
            "messages": _chat(task, message),
            "max_completion_tokens": task.max_tokens,
        },
        json_format=lambda task: {
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": task.name, "strict": True, "schema": task.schema},
            },
        },
        text=lambda reply: reply["choices"][0]["message"]["content"],
        tokens=lambda reply: (reply["usage"].get("prompt_tokens"), reply["usage"].get("completion_tokens")),
    ),
    "anthropic": Provider(
        url="https://api.anthropic.com",
        key_env="ANTHROPIC_API_KEY",
        path="/v1/messages",
        headers={"anthropic-version": "2026-10-21"},
        request=lambda task, message: {
            "system": task.instructions,
            "messages": [{"role": "user", "content": message}],
            "max_tokens": task.max_tokens,
        },
        json_format=lambda task: {"output_config": {"format": {"type": "json_schema", "schema": task.schema}}},
        text=lambda reply: "".join(block["text"] for block in reply["content"] if block["type"] == "text"),
        tokens=lambda reply: (reply["usage"].get("input_tokens"), reply["usage"].get("output_tokens")),
    ),
}
