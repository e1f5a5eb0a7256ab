"""`memory.sources`"""

from amem.routing.service import Routing
from amem.store import Capability, Store


class Sources(Capability):
    def __init__(self, store: Store, routing: Routing) -> None:
        super().__init__(store)
        self._routing = routing
