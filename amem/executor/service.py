"""`memory.executor`"""

from amem.delivery.service import Delivery
from amem.projects.service import Projects
from amem.store import Capability, Store
from amem.tasks.service import Tasks


class Executor(Capability):
    def __init__(self, store: Store, projects: Projects, tasks: Tasks, delivery: Delivery) -> None:
        super().__init__(store)
        self._projects = projects
        self._tasks = tasks
        self._delivery = delivery
