"""What `sync status` says, from each space's sync-state.json."""

from amem.base import files, times
from amem.base.core_settings import SYNC_AUTO
from amem.base.home import Space
from amem.storage import writer_id
from amem.storage.store import Store
from amem.sync import auto
from amem.sync.model import Failure, HeldRow, SpaceSync, SyncStatus, Writer
from amem.sync.state import State, count_unsent, load, trouble


def of_space(store: Store, space: Space) -> SpaceSync:
    error = auto.settings_error(space)
    url = "" if error else auto.remote_of(space, store.settings)
    state = load(space, url) if url else State()
    if error:
        state.failure = {"code": error.code, "message": error.message, "hint": error.hint}
    return SpaceSync(
        space=space.name,
        remote=state.remote or None,
        encrypted=bool(url) and space.is_encrypted,
        auto=store.settings[SYNC_AUTO],
        sent=state.sent,
        received=state.received,
        waiting=count_unsent(store.home, space, state) if url else 0,
        last_success=times.stamp(state.last_success) if state.last_success else None,
        last_attempt=times.stamp(state.last_attempt) if state.last_attempt else None,
        failure=Failure(**state.failure) if state.failure else None,
        trouble=trouble(store.home, space, state, store.now())[0] if url else auto.settings_trouble(space),
        held=[HeldRow(row_id, reason) for row_id, reason in sorted(state.held.items())],
        ignored=[f"{where} {what}" for where, what in sorted(state.ignored.items())] + _repairs(state, store.now()),
        writers=_writers(store, space, state),
    )


def _repairs(state: State, now: float) -> list[str]:
    repairs = sorted(state.recent_repairs(now).items())
    return [f"{where} {what} (repaired on {times.day_at(at)})" for where, (what, at) in repairs]


def _writers(store: Store, space: Space, state: State) -> list[Writer]:
    from amem.sync.publish import own_writer_info

    me = writer_id.recorded_writer(store.home)
    on_remote = {writer for writer, known in state.writers.items() if known.get("files")}
    writers = []
    for writer in sorted(on_remote.union(filter(writer_id.is_writer_id, files.names_in(space.log)))):
        known = state.writers.get(writer, {})
        info = own_writer_info(store, space) if writer == me else known.get("card", {})
        pushed = times.stamp(known["at"]) if known.get("at") else None
        writers.append(Writer(writer, info.get("name"), info.get("version"), pushed, writer == me))
    return writers


def machine_names(store: Store) -> dict[str, str]:
    """A name that several writers have is followed by the writer's id."""
    writers: dict[str, Writer] = {}
    for space in store.home.spaces():
        url = auto.readable_remote_of(space, store.settings)
        found = _writers(store, space, load(space, url) if url else State())
        writers |= {writer.id: writer for writer in found if writer.name or writer.id not in writers}
    names = [writer.name for writer in writers.values()]

    def shown(writer: Writer) -> str:
        name = writer.name or writer.id
        if writer.this_machine:
            return f"{name} (this machine)"
        return f"{name} ({writer.id})" if writer.name and names.count(name) > 1 else name

    return {writer.id: shown(writer) for writer in writers.values()}


def combined(spaces: list[SpaceSync], candidates: int, answers: int) -> SyncStatus:
    """`spaces` ends with `personal`. Counts add up, so that a program which waits for `waiting` to be 0 stays right."""
    status = SyncStatus(**vars(spaces[-1]), candidates=candidates, answers=answers)
    if len(spaces) == 1:
        return status
    status.spaces = spaces = [spaces[-1], *spaces[:-1]]
    status.sent = sum(each.sent for each in spaces)
    status.received = sum(each.received for each in spaces)
    status.waiting = sum(each.waiting for each in spaces)
    status.held = [row for each in spaces for row in each.held]
    status.ignored = [line for each in spaces for line in each.ignored]
    troubled = [each for each in spaces if each.failure] or [each for each in spaces if each.trouble] or spaces
    status.failure, status.trouble = troubled[0].failure, troubled[0].trouble
    return status
