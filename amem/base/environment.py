"""What of amem's environment other programs must not inherit."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

KEY_VARIABLE = "AMEM_KEY"


def without_keys(env: Mapping[str, str]) -> dict[str, str]:
    """The environment for a child that does not sync. Only amem's own background jobs need the remotes' keys."""
    return {name: value for name, value in env.items() if name != KEY_VARIABLE}
