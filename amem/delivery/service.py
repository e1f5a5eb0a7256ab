"""`memory.delivery`"""

from amem.store import Capability


class Delivery(Capability):
    pass
