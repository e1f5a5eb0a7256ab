"""One person's memory, shared by all their coding agents on all their machines.

with amem.Memory.open() as memory:
    memory.notes.add("Use pnpm", kind="decision")
    hits = memory.recall.search("pnpm")
"""

from amem.version import VERSION

__version__ = VERSION
__all__ = ["AmemError", "Brief", "Hit", "ImportReport", "Memory", "Note", "SpaceInfo", "SyncStatus", "__version__"]

# Hooks import this package too, so its names are loaded on first use.
_MODULES = {
    "AmemError": "amem.errors",
    "Brief": "amem.recall.brief.model",
    "Hit": "amem.knowledge.search.hits",
    "ImportReport": "amem.knowledge.exchange.model",
    "Memory": "amem.memory",
    "Note": "amem.knowledge.notes.model",
    "SpaceInfo": "amem.admin.spaces.model",
    "SyncStatus": "amem.sync.model",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.admin.spaces.model import SpaceInfo
    from amem.errors import AmemError
    from amem.knowledge.exchange.model import ImportReport
    from amem.knowledge.notes.model import Note
    from amem.knowledge.search.hits import Hit
    from amem.memory import Memory
    from amem.recall.brief.model import Brief
    from amem.sync.model import SyncStatus
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'amem' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_MODULES[name]), name)
