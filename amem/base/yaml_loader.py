"""Loading YAML that anyone may have written."""

from typing import Any

import yaml

# PyYAML's time for each token grows with the depth.
_DEEPEST = 40
# An alias stands for all that it names, so a few lines can stand for gigabytes.
_MOST_ALIASED_CHARACTERS = 2_000_000


class Loader(yaml.BaseLoader):
    """Builds only strings, lists and mappings, whatever the tags, and keeps `on` a string."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._depth = self._aliased = 0
        # The characters of each node, with those that its aliases stand for.
        self._sizes: dict[yaml.Node | None, int] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        if self._depth > _DEEPEST or self._aliased > _MOST_ALIASED_CHARACTERS:
            raise yaml.YAMLError("It is nested too deeply, or its aliases stand for too much.")
        before = self._aliased
        self._depth += 1
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if node in self._sizes:
            self._aliased += self._sizes[node]
        elif node.end_mark:  # an alias inside what it names has none, and is refused when it is built
            self._sizes[node] = node.end_mark.index - node.start_mark.index + self._aliased - before
        return node


Loader.add_constructor("!reference", lambda *_: [])  # GitLab's
