import pytest

from amem.base.home import Home
from tests.support.refusals import refusal


@pytest.fixture
def file(a):
    a.home.mkdir()
    return a.home / "config.toml"


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("brief.bytes", " 8000 ", 8000),
        ("sync.auto", "Off", False),
        ("privacy.deny", "one, two words", ["one", "two words"]),
        ("privacy.deny", '["a, b"]', ["a, b"]),
        ("machine.name", 'Đ "x" \\ \x1b', 'Đ "x" \\ \x1b'),
    ],
)
def test_set_get_unset(memory, key, typed, value):
    memory.config.set(key, typed)
    assert memory.config.get(key).value == value
    unset = memory.config.unset(key)
    assert unset.value == unset.default != value


@pytest.mark.parametrize(
    ("key", "typed", "code"),
    [
        ("brief.bytes", "8001", "bad_setting"),
        ("brief.bytes", True, "bad_setting"),
        ("sync.auto", "maybe", "bad_setting"),
        ("privacy.deny", "[1]", "bad_setting"),
        ("machine.name", "\udcff", "bad_encoding"),
        ("brief.size", "1", "unknown_setting"),
        ("sync.remote", "somewhere", "invalid_input"),
    ],
)
def test_bad_values_are_not_saved(memory, file, key, typed, code):
    assert refusal(memory.config.set, key, typed).code == code
    assert not file.exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_saved_on_windows(memory, file, encoding):
    file.write_bytes('[privacy]\r\ndeny = ["Đà"]\r\n'.encode(encoding))
    memory.config.set("brief.bytes", 900)
    assert memory.config.get("privacy.deny").value == ["Đà"]


@pytest.mark.parametrize(
    "text",
    [
        "[brief]\nbytes = 900",
        "[Brief]\nBytes = '900'",
        "brief.bytes = 900\nsync.auto = true\nbrief.other = 1",
        '"brief.bytes" = 900',
        "brief = {bytes = 900}",
    ],
)
def test_every_spelling_that_is_read_can_be_changed_and_unset(memory, file, text):
    file.write_text(f"# mine\n{text}\n")
    assert memory.config.get("brief.bytes").value == 900
    assert memory.config.set("brief.bytes", 1000).value == 1000
    assert memory.config.unset("brief.bytes").value == 4800
    assert file.read_text().startswith("# mine\n")


@pytest.mark.parametrize("text", ["brief.bytes = 900\nsync.auto = true", "sync = {auto = true}", "[sync]\nauto = true"])
def test_a_new_key_joins_any_form_of_table(memory, file, text):
    file.write_text(text)
    assert memory.config.set("sync.timeout", 5).value == 5
    assert memory.config.set("machine.name", "desk").value == "desk"


def test_a_symlink_stays(a, memory, file):
    target = a.user_home / "dotfile.toml"
    target.write_text("")
    file.symlink_to(target)
    memory.config.set("brief.bytes", 900)
    assert file.is_symlink() and "900" in target.read_text()


def test_broken_toml_is_named_kept_and_never_turns_the_screen_off(a, memory, file):
    file.write_text("[privacy]\ndeny = [acme]\n")
    error = refusal(a.add, "acme")
    assert error.code == "bad_config" and "line 2" in error.message
    assert refusal(memory.config.set, "brief.bytes", 900).code == "bad_config"
    assert file.read_text() == "[privacy]\ndeny = [acme]\n"


def test_a_bad_value_stops_only_what_needs_it(a, memory, file):
    file.write_text("[brief]\nbytes = 'lots'\n")
    assert a.add("x").status == "active"
    assert str(file) in refusal(memory.config.get, "brief.bytes").message
    assert memory.config.set("brief.bytes", 900).value == 900


def test_list_names_unknown_keys_and_hides_credentials(a, memory, file):
    file.write_text("[sync]\nremote = 'https://me:" + "pw1@example.com/m'\n[privacy]\ndenny = []\n")
    assert {s.key: s.value for s in memory.config.list()}["sync.remote"] == "https://example.com/m"
    assert "privacy.denny" in a.notices[0]


def test_where_the_home_is():
    assert Home.locate({"AMEM_HOME": "/a", "XDG_DATA_HOME": "/x"}).root == "/a"
    assert Home.locate({"XDG_DATA_HOME": "/x"}).root == "/x/amem"
    assert Home.locate({"XDG_DATA_HOME": "relative", "HOME": "/h"}).root == "/h/.local/share/amem"


def test_the_home_is_private(a, memory):
    memory.config.set("brief.bytes", 900)
    a.add("x")
    assert [path for path in (a.home, *a.home.rglob("*")) if path.stat().st_mode & 0o077] == []


def test_an_edit_by_hand_is_seen_at_once_and_leaves_no_copy_of_the_old_text(a):
    a.run("config", "set", "machine.name", "zebrafinch")
    config = a.home / "config.toml"
    config.write_text(config.read_text().replace("zebrafinch", "laptop"))
    assert a.json("config", "get", "machine.name")["value"] == "laptop"
    assert [path for path in a.home.glob("config*") if "zebrafinch" in path.read_text()] == []


def test_denied_words_stand_in_the_config_alone(a):
    a.run("config", "set", "privacy.deny", "zebrafinch")
    assert [path.name for path in a.home.glob("config*") if "zebrafinch" in path.read_text()] == ["config.toml"]
