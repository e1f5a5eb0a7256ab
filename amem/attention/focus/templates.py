"""Profiles that come with amem, each with the preferences that put agents into its mode."""

from typing import NamedTuple


class Template(NamedTuple):
    scene: str
    preferences: tuple[str, ...]


TEMPLATES = {
    "design-review": Template(
        "deep_work",
        (
            "This is a design review: discuss and assess, and change no files unless I ask.",
            "Give the strongest objection first, then one or two alternatives with what each would cost.",
            "Say which claims you checked in the code, and which are assumptions.",
        ),
    ),
    "plain-language": Template(
        "idle",
        (
            "Answer in plain language, for someone who does not program. Explain any term that you cannot avoid.",
            "Show no code, commands or file paths unless I ask. Say what changed and what it means for me.",
        ),
    ),
}
