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
    # Room for a model that reasons before it answers.
    max_tokens: int = 2000
    # Pictures that go with the message, each a PNG in base64.
    images: tuple[str, ...] = ()


class Provider(NamedTuple):
    url: str
    # The variable that usually holds the key for that URL.
    key_env: str
    path: str
    headers: Mapping[str, str]
    # Builds the request body, except for the model's name, from the task, the message and that name.
    request: Callable[[Task, str, str], dict[str, object]]
    # Builds the extra request fields for a task that has a schema.
    json_format: Callable[[Task], dict[str, object]]
    text: Callable[[Any], Any]
    tokens: Callable[[Any], tuple[Any, Any]]
    # Why the model stopped, in the provider's words.
    ending: Callable[[Any], Any]


# The endings after which the same request would end the same way.
OUT_OF_TOKENS = ("length", "max_tokens", "model_context_window_exceeded")
REFUSED = ("refusal", "content_filter")
_OLLAMA_SMALLEST_CONTEXT = 4096
_BYTES_PER_TOKEN = 3
# It varies with the model. This is room for a picture of about a megapixel.
_TOKENS_PER_IMAGE = 1600


def _chat(task: Task, content: object, **more: object) -> list[dict[str, object]]:
    return [{"role": "system", "content": task.instructions}, {"role": "user", "content": content, **more}]


def _content(task: Task, message: str, image_part: Callable[[str], object]) -> object:
    """Plain text where there is no picture, since some servers that imitate these APIs take nothing else."""
    return [*map(image_part, task.images), {"type": "text", "text": message}] if task.images else message


def _openai_image(png: str) -> object:
    return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{png}"}}


def _anthropic_image(png: str) -> object:
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": png}}


def _ollama_request(task: Task, message: str, model: str) -> dict[str, object]:
    """By default Ollama lets a model think and write without end, and silently cuts a prompt to fit its context."""
    options = {"temperature": 0, "num_predict": task.max_tokens}
    needed = len((task.instructions + message).encode(errors="replace")) // _BYTES_PER_TOKEN + task.max_tokens
    needed += len(task.images) * _TOKENS_PER_IMAGE
    if needed > _OLLAMA_SMALLEST_CONTEXT:
        options["num_ctx"] = 1 << (needed - 1).bit_length()  # few sizes, since each change reloads the model
    # gpt-oss cannot stop thinking, and ignores `false`. Models that do not think refuse a level.
    think = "low" if "gpt-oss" in model.lower() else False
    messages = _chat(task, message, images=task.images) if task.images else _chat(task, message)
    return {"messages": messages, "stream": False, "think": think, "options": options}


def _openai_ending(reply: Any) -> Any:
    choice = reply["choices"][0]
    return "refusal" if choice["message"].get("refusal") else choice.get("finish_reason")


PROVIDERS = {
    "ollama": Provider(
        url="http://127.0.0.1:11434",
        key_env="",
        path="/api/chat",
        headers={},
        request=_ollama_request,
        json_format=lambda task: {"format": task.schema},
        text=lambda reply: reply["message"]["content"],
        tokens=lambda reply: (reply.get("prompt_eval_count"), reply.get("eval_count")),
        ending=lambda reply: reply.get("done_reason"),
    ),
    "openai": Provider(
        url="https://api.openai.com",
        key_env="OPENAI_API_KEY",
        path="/v1/chat/completions",
        headers={},
        request=lambda task, message, _: {
            "messages": _chat(task, _content(task, message, _openai_image)),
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
        ending=_openai_ending,
    ),
    "anthropic": Provider(
        url="https://api.anthropic.com",
        key_env="ANTHROPIC_API_KEY",
        path="/v1/messages",
        headers={"anthropic-version": "2026-10-21"},
        request=lambda task, message, _: {
            "system": task.instructions,
            "messages": [{"role": "user", "content": _content(task, message, _anthropic_image)}],
            "max_tokens": task.max_tokens,
        },
        json_format=lambda task: {"output_config": {"format": {"type": "json_schema", "schema": task.schema}}},
        text=lambda reply: "".join(block["text"] for block in reply["content"] if block["type"] == "text"),
        tokens=lambda reply: (reply["usage"].get("input_tokens"), reply["usage"].get("output_tokens")),
        ending=lambda reply: reply.get("stop_reason"),
    ),
}
