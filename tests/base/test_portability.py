"""What macOS and Windows do otherwise, as far as it can be shown on any system."""

import errno
import os
import sys
import time
from contextlib import closing

import pytest

from amem.base import files, times
from amem.base.git import remote_urls
from amem.errors import InputError
from amem.hooks.host import Event
from amem.storage.index import connection
from amem.work.tasks import inputs


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(files, "sys", type("sys", (), {"platform": "win32"}))


def refusing(action, refusals):
    """As Windows does while another process has the file open."""
    left = iter(range(refusals))

    def attempt(*arguments):
        if next(left, None) is None:
            return action(*arguments)
        error = PermissionError(errno.EACCES, "The file is being used by another process", arguments[-1])
        error.winerror = 32
        raise error

    return attempt


def test_a_file_that_is_open_elsewhere_is_waited_for(windows, monkeypatch, tmp_path):
    path = str(tmp_path / "file")
    monkeypatch.setattr(os, "replace", refusing(os.replace, 3))
    monkeypatch.setattr(os, "unlink", refusing(os.unlink, 3))
    monkeypatch.setattr(files, "open", refusing(open, 3), raising=False)
    files.replace(path, b"new")
    assert files.read(path) == b"new"
    files.remove(path)
    assert not os.path.exists(path)


def test_a_file_that_stays_open_elsewhere_is_kept_and_named(windows, monkeypatch, tmp_path):
    path = str(tmp_path / "folder" / "file")
    files.replace(path, b"old")
    monkeypatch.setattr(files, "_IN_USE_SECONDS", 0.03)
    monkeypatch.setattr(os, "replace", refusing(os.replace, sys.maxsize))
    with pytest.raises(PermissionError) as raised:
        files.replace(path, b"new")
    assert (files.read(path), os.listdir(tmp_path / "folder")) == (b"old", ["file"])
    error = files.storage_error(raised.value, str(tmp_path))
    assert (error.code, error.message) == ("busy", f"Another program has {path} open.")


def test_a_drive_is_read_from_a_url_and_from_cursor(windows):
    assert remote_urls.local_path("file:///D:/my%20memory.git") == "D:/my memory.git"
    assert remote_urls.local_path("file:///srv/memory.git") == "/srv/memory.git"
    assert Event({"workspace_roots": ["/c:/Users/you/app"]}).cwd == "c:/Users/you/app"


def test_a_backslash_is_part_of_a_path_on_windows():
    assert inputs.split(r'.venv\Scripts\pytest "my tests"', "win32") == [r".venv\Scripts\pytest", "my tests"]
    assert inputs.split(r"pytest my\ tests", "darwin") == ["pytest", "my tests"]


@pytest.mark.parametrize(
    "at", ["0001-01-01T00:00:00Z", "1969-12-31T23:59:59Z", "2370-01-01T00:00:00Z", "9968-02-29T12:30:45Z"]
)
def test_times_that_windows_cannot_convert_are_stamped(monkeypatch, at):
    def narrow(seconds, gmtime=time.gmtime):
        assert 0 <= seconds < times.seconds_of("3001-01-01")
        return gmtime(seconds)

    monkeypatch.setattr(time, "gmtime", narrow)
    assert times.stamp(times.seconds_of(at) + 0.5) == at


@pytest.mark.skipif(sys.platform == "win32", reason="two slashes name a server there")
def test_an_index_path_that_starts_with_two_slashes_names_no_host(tmp_path):
    with closing(connection.connect(f"/{tmp_path}/index.db")) as db:
        db.execute("CREATE TABLE kept (value)")
    assert (tmp_path / "index.db").stat().st_size


def test_no_source_gets_a_folder_named_like_a_windows_device(memory, tmp_path):
    calendar = tmp_path / "work.ics"
    calendar.write_text("BEGIN:VCALENDAR\nVERSION:2.0\nEND:VCALENDAR\n")
    with pytest.raises(InputError, match="cannot be a source's name"):
        memory.sources.add_calendar(str(calendar), name="aux")
