"""The report of `amem status`, gathered from every capability."""

from dataclasses import dataclass
from typing import NamedTuple

from amem.admin.hosts.service import Hosts
from amem.admin.spaces.model import SpaceInfo
from amem.admin.spaces.service import Spaces
from amem.admin.week import Week, past_week
from amem.attention.delivery.reports import DeliveryStatus
from amem.attention.delivery.service import Delivery
from amem.attention.routing.service import Routing
from amem.attention.sources.service import Sources
from amem.knowledge.learned import mode
from amem.knowledge.notes.queries import count_by_status
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.profiles import active
from amem.knowledge.projects.service import Project, Projects
from amem.learning.ledger import Ledger
from amem.storage import writer_id
from amem.storage.floors import Floor
from amem.storage.store import Store
from amem.sync.model import SyncStatus
from amem.sync.service import Sync
from amem.version import VERSION
from amem.work.decisions import summary
from amem.work.tasks.service import Tasks


@dataclass
class Status:
    version: str
    home: str
    writer: str | None
    project: Project | None
    # By status, over all projects.
    notes: dict[str, int]
    # Over all projects: questions decided since the user looked, and those that wait for them.
    decisions_new: int
    decisions_asked: int
    rows: int
    # Rows that this amem keeps and syncs but cannot read.
    unknown_rows: int
    damaged_lines: int
    floors: list[Floor]
    sync: SyncStatus
    # One line, while the judge of events is down.
    judge_trouble: str | None
    delivery: DeliveryStatus
    # One line, while a feed, GitHub or a calendar cannot be polled.
    source_trouble: str | None
    # The hosts whose settings, the user's or this project's, have amem's hooks.
    agents: list[str]
    # Those of them whose hooks setup would bring up to date.
    agents_outdated: list[str]
    # Over all projects, the tasks that need the user.
    tasks_waiting: int
    # The active focus profile, if there is one.
    profile: str | None
    # Notes that were learned since the user looked, candidates aside.
    learned_new: int
    # Empty in a home that has only `personal`.
    spaces: list[SpaceInfo]
    week: Week


class StatusProviders(NamedTuple):
    """The capabilities that have a line in the status."""

    sync: Sync
    routing: Routing
    delivery: Delivery
    sources: Sources
    hosts: Hosts
    tasks: Tasks
    spaces: Spaces


def gather(store: Store, projects: Projects, providers: StatusProviders) -> Status:
    sync, routing, delivery, sources, hosts, tasks, spaces = providers
    project = projects.current()
    new, asked = summary.counts(store.db())
    rows, unknown_rows, damaged_lines = store.index.row_counts()
    return Status(
        version=VERSION,
        home=store.home.root,
        writer=writer_id.recorded_writer(store.home),
        project=project,
        notes=count_by_status(store.db(), store.now()),
        decisions_new=new,
        decisions_asked=asked,
        rows=rows,
        unknown_rows=unknown_rows,
        damaged_lines=damaged_lines,
        floors=list(store.floors.highest.values()),
        sync=sync.status(),
        judge_trouble=routing.trouble(),
        delivery=delivery.status(),
        source_trouble=sources.trouble(),
        agents=hosts.connected(),
        agents_outdated=hosts.outdated(learns=mode.current(store.db()) != "off"),
        learned_new=sum(note.new for note in Ledger(store.db(), store.now()).distinct(LIVE)),
        tasks_waiting=sum(task.needs_person for task in tasks.list(all_projects=True)),
        profile=session.profile.name if (session := active.session(store.db(), store.now())) else None,
        spaces=spaces.all() if store.home.added_spaces() else [],
        week=past_week(store),
    )
