"""machine.json, which holds the writer id under which this home writes its rows."""

import os
import re
import sys

from amem.base import files
from amem.base.home import Home

# A writer's id is a folder name and a part of a ref name on every system, Windows included.
WRITER_ID = files.NOT_A_DEVICE + r"[a-z0-9][a-z0-9_-]{0,63}"


def is_writer_id(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch(WRITER_ID, text) is not None


def host_name() -> str:
    if sys.platform == "win32":
        return os.environ.get("COMPUTERNAME", "windows")
    return os.uname().nodename.partition(".")[0]  # the domain follows the network on laptops


def _place(home: Home) -> str:
    return f"{host_name()}:{os.path.realpath(home.root)}"


def recorded_writer(home: Home) -> str | None:
    """The id last written with, if any. Reading never makes one."""
    writer = files.read_cache(home.machine).get("writer")
    return writer if is_writer_id(writer) else None


def _chosen_here(home: Home, record: dict[str, object]) -> object:
    places = record.get("places")
    return places.get(_place(home)) if isinstance(places, dict) and places else record.get("writer")


def writer_here(home: Home) -> str | None:
    """The writer id that the next row would have, or None if a new id would be made, as in a copied home."""
    chosen = _chosen_here(home, files.read_cache(home.machine))
    return str(chosen) if is_writer_id(chosen) else None


def writer(home: Home, *, renew: bool = False) -> str:
    """The id to write with. Call with the write lock held.

    A home found on another host or at another path is probably a copy, so it takes another id. Ids are
    kept by place, so two hosts that share one network home do not take a new one at every turn.
    """
    record = files.read_cache(home.machine)
    places = record["places"] if isinstance(record.get("places"), dict) else {}
    here = _place(home)
    chosen = _chosen_here(home, record)
    if renew or not is_writer_id(chosen):
        chosen = os.urandom(6).hex()
    if record.get("writer") != chosen or places.get(here) != chosen:
        record.update(writer=chosen, name=host_name(), places={**places, here: chosen})
        files.write_json(home.machine, record, durable=True)
    return str(chosen)
