"""Encrypted remotes: keys, joining, what the host sees, and what tampering can do."""

import base64
import json
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest import mock

import click
import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from amem.cli import keys
from amem.storage.log.rows import MAX_ROW_BYTES
from amem.sync import marker
from amem.sync.cipher import Cipher
from amem.sync.git_transport import _LONGEST_SEALED_LINE
from amem.sync.keys import Key
from tests.support.refusals import refusal
from tests.support.syncing import branches, configure, edit_remote, finish, script, status
from tests.support.world import Machine, bare_remote, converge, files_holding, texts

NOTES = ["Bluebird costs 40 a seat", "Deploy on Tuesdays", "Use pnpm"]
SEGMENT = "000001.jsonl"


def init(machine, remote, **options):
    with machine.open() as memory:
        return memory.sync.init(str(remote), **options)


def key_of(machine, space="personal"):
    with machine.open() as memory:
        return memory.spaces.key(space)


def everything_in(machine, remote):
    """Every object, reachable or not, and every ref."""
    command = ["git", "cat-file", "--batch-all-objects", "--batch"]
    objects = subprocess.run(command, cwd=remote, env=machine.env, capture_output=True, check=True).stdout
    return objects + " ".join(branches(machine, remote)).encode()


def assert_unreadable(machine, remote):
    held = everything_in(machine, remote)
    assert [text for text in (*NOTES, '"payload"') if text.encode() in held] == []


def empty(machine, remote):
    shutil.rmtree(remote)
    bare_remote(machine, remote)


def own_branch(machine):
    return "amem-sealed/" + next(writer.id for writer in status(machine).writers if writer.this_machine)


def lines_of(machine, remote, branch, name=SEGMENT):
    return machine.git("show", f"{branch}:{name}", cwd=remote).split("\n")


def overwrite(machine, remote, branch, name, lines):
    clone = machine.user_home / "clone"
    machine.git("clone", "--quiet", "--branch", branch, remote, clone)
    (clone / name).write_text("".join(f"{line}\n" for line in lines))
    machine.git("add", "--all", cwd=clone)
    machine.git("commit", "--message", "Edit", cwd=clone)
    machine.git("push", "--quiet", cwd=clone)
    shutil.rmtree(clone)


@pytest.fixture
def key(a, remote):
    """Machine A has put three notes on an encrypted remote."""
    configure(a, "machine.name", "annas-laptop")
    for text in NOTES:
        a.add(text)
    init(a, remote, encrypt=True)
    a.sync()
    return key_of(a)


@pytest.mark.parametrize(
    ("secret", "associated", "plain", "sealed"),
    [
        (
            "fffefdfcfbfaf9f8f7f6f5f4f3f2f1f0f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff",
            ["101112131415161718191a1b1c1d1e1f2021222324252627"],
            bytes.fromhex("112233445566778899aabbccddee"),
            "85632d07c6e8f37f950acd320a2ecc9340c02b9690c4dc04daef7f6afe5c",
        ),
        (
            "7f7e7d7c7b7a79787776757473727170404142434445464748494a4b4c4d4e4f",
            [
                "00112233445566778899aabbccddeeffdeaddadadeaddadaffeeddccbbaa99887766554433221100",
                "102030405060708090a0",
                "09f911029d74e35bd84156c5635688c0",
            ],
            b"this is some plaintext to encrypt using SIV-AES",
            "7bdb6e3b432667eb06f4d14bff2fbd0fcb900f2fddbe404326601965c889bf17"
            "dba77ceb094fa663b7a3f748ba8af829ea64ad544a272e9c485b62a3fd5c0d",
        ),
    ],
    ids=["A.1", "A.2"],
)
def test_the_cipher_gives_the_vectors_of_rfc_5297(secret, associated, plain, sealed):
    assert type(Cipher(Key.make())._siv) is AESSIV
    cipher, associated = AESSIV(bytes.fromhex(secret)), [*map(bytes.fromhex, associated)]
    assert cipher.encrypt(plain, associated).hex() == sealed
    assert cipher.decrypt(bytes.fromhex(sealed), associated) == plain


def test_the_longest_row_is_read_whole_once_sealed():
    assert len(Cipher(Key.make()).seal("writer", SEGMENT, [b"x" * MAX_ROW_BYTES])) <= _LONGEST_SEALED_LINE


def test_the_reader_in_the_docs_prints_the_log(a, remote, key):
    page = (Path(__file__).parents[2] / "docs" / "format.md").read_text(encoding="utf-8")
    [reader] = [code for code in re.findall(r"(?s)```python\n(.*?)```", page) if "AESSIV" in code]
    assert not re.search(r"(import|from) amem", reader)
    read = subprocess.run(
        [sys.executable, "-c", reader], cwd=remote, env={**a.env, "AMEM_KEY": key}, capture_output=True, check=True
    )
    assert read.stdout == a.segments()[0].read_bytes()


def test_the_host_sees_no_text_id_project_or_name(a, b, remote, key):
    (b.user_home / ".gitconfig").write_text("[user]\nname = Anna Berg\nemail = anna@example.com\n")
    configure(b, "machine.name", "annas-desktop")
    init(b, remote, key=key)
    b.sync()
    b.run("purge", b.add("A mistake").id, "--yes")
    b.add("From the desktop")
    converge(b, a)
    assert {writer.name for writer in status(a).writers} == {"annas-laptop", "annas-desktop"}

    held = everything_in(a, remote)
    decoded = b"".join(base64.b64decode(line) for line in re.findall(rb"(?m)^[A-Za-z0-9+/]{40,}=*$", held))
    words = [*NOTES, "A mistake", "From the desktop", "you/app", "annas-", "Anna Berg", "example.com", '"op"', key]
    assert len(decoded) > 1000
    assert [word for word in (*words, *(row["id"][:12] for row in a.rows())) if word.encode() in held + decoded] == []
    assert set(a.git("log", "--all", "--format=%an %ae %cn %ce %s", cwd=remote).split("\n")) == {
        "amem amem@localhost amem amem@localhost Sync rows"
    }


def test_a_segment_that_grew_is_an_append(a, remote, key):
    before = lines_of(a, remote, own_branch(a))
    a.add("Later")
    a.sync()
    assert lines_of(a, remote, own_branch(a))[:-1] == before


def test_making_and_joining_from_the_command_line(a, b, remote):
    a.add("Use pnpm")
    made = a.run("sync", "init", remote, "--encrypt")
    key = a.run("space", "key", "personal").stdout.strip()
    assert "Store it" in made.stderr
    assert "not encrypted" not in made.stderr
    assert key not in made.stdout + made.stderr
    assert a.error("space", "key", "personal", env={"CLAUDECODE": "1"})["code"] == "person_required"
    assert a.error("note", "add", f"Join with {key}")["code"] == a.error("note", "add", "ghp_" + "a1B2" * 9)["code"]
    shown = a.run("sync").stdout + a.run("sync", "status").stdout
    assert "(encrypted, " in shown
    assert "space" not in shown

    assert b.error("sync", "init", remote)["code"] == "key_required"
    assert b.json("sync", "init", remote, "--encrypt", stdin=key + "\n")["encrypted"]
    assert b.json("sync")["received"] == 1
    for machine in (a, b):
        assert files_holding(machine.home, key) == [machine.home / "sync.key"]
        assert sys.platform == "win32" or (machine.home / "sync.key").stat().st_mode & 0o777 == 0o600


def test_at_a_terminal_the_key_is_asked_for(b, remote, key):
    # Typed ahead of the prompt, the key would be discarded, so this gives it to click's stand-in for a terminal.
    joining = click.command()(lambda: keys.with_key(partial(init, b, remote)))
    with mock.patch("amem.cli.terminal.is_interactive", return_value=True):
        result = CliRunner().invoke(joining, input=key + "\n")
    assert (result.exit_code, "Key:" in result.output, key in result.output) == (0, True, False)
    assert b.sync().received == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_key_that_an_editor_saved_is_read(a, b, remote, key, encoding):
    saved = f" {key.upper()}\r\n\r\n".encode(encoding)
    b.run("sync", "init", remote, stdin=saved)
    (b.home / "sync.key").write_bytes(saved)
    assert b.sync().received == 3


def test_a_wrong_or_mistyped_key_changes_nothing(a, b, remote, key, tmp_path):
    b.sync(plain := bare_remote(b, tmp_path / "plain.git"))
    before = everything_in(a, remote)
    typo = key[:-1] + ("a" if key[-1] != "a" else "b")
    for given, code in [(Key.make().printed, "wrong_key"), *((bad, "invalid_key") for bad in (typo, key[:-3], "é0"))]:
        error = b.error("sync", "init", remote, stdin=given, code=None)
        assert (error["code"], given in str(error)) == (code, False)
    assert (status(b).remote, status(b).encrypted, everything_in(a, remote)) == (str(plain), False, before)
    assert b.sync().failure is None


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for git is a shell script")
def test_amem_key_serves_background_syncs_and_reaches_neither_git_nor_the_disk(a, b, remote, key):
    seen = b.user_home / "seen"
    wrapper = script(b.user_home / "bin" / "git", f'env >> "{seen}"\nexec "{shutil.which("git")}" "$@"')
    env = {"AMEM_KEY": f"{Key.make().printed},{key}", "PATH": f"{wrapper.parent}:{b.env['PATH']}"}
    assert "keep it set" in b.run("sync", "init", remote, env=env).stderr
    b.run("note", "add", "From a container", env={**env, "AMEM_NO_AUTO_SYNC": "0"})
    finish(b)
    assert a.sync().received == 1
    assert "AMEM_HOME" in seen.read_text()
    assert files_holding(b.user_home, key) == []

    b.add("Without the key")
    assert refusal(b.sync).code == "key_required"
    assert a.sync().received == 0


def test_an_idle_sync_loads_no_cipher(a, key):
    code = "import sys, amem; amem.Memory.open().sync.run(); print('cryptography' in sys.modules)"
    loaded = lambda: subprocess.check_output([sys.executable, "-c", code], env=a.env, cwd=a.cwd).strip()  # noqa: E731
    a.add("Later")
    assert (loaded(), loaded()) == (b"True", b"False")


def test_plain_and_encrypted_rows_never_share_a_remote(a, b, remote, key, tmp_path):
    b.add("Plain")
    b.sync(plain := bare_remote(b, tmp_path / "plain.git"))
    before = everything_in(b, plain)
    assert refusal(init, b, plain, encrypt=True).code == "remote_not_encrypted"
    assert refusal(init, a, plain, confirmed=True).code == "remote_not_encrypted"
    edit_remote(a, remote, plain)
    assert refusal(a.sync).code == "remote_not_encrypted"
    assert (everything_in(b, plain), status(b).encrypted) == (before, False)


def test_of_two_machines_that_race_to_encrypt_one_wins(a, b, remote, monkeypatch):
    push = marker.push

    def overtaken(*arguments):
        monkeypatch.setattr(marker, "push", push)
        init(a, remote, encrypt=True)
        push(*arguments)

    monkeypatch.setattr(marker, "push", overtaken)
    assert refusal(init, b, remote, encrypt=True).code == "key_required"
    assert status(b).remote is None
    init(b, remote, key=key_of(a))
    b.add("Use pnpm")
    converge(b, a)
    assert (texts(a.notes()), key_of(b)) == (["Use pnpm"], key_of(a))


def test_an_init_that_is_cut_off_after_its_marker_keeps_its_key(a, remote, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("amem.sync.encrypting.Encryption.adopt", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            init(a, remote, encrypt=True)
    assert init(a, remote, encrypt=True).encrypted
    assert "Store it" in a.notices[-1]


def test_a_new_remote_keeps_the_key_unless_a_new_one_is_asked_for(a, remote, key, tmp_path):
    second, third, fourth = (bare_remote(a, tmp_path / name) for name in "234")
    assert (a.sync(second).sent, key_of(a)) == (3, key)
    init(a, third, encrypt=True)
    assert (a.sync().sent, key_of(a) != key) == (3, True)
    assert (a.sync(remote).ignored, key_of(a)) == ([], key)

    (a.home / "sync.key").unlink()
    assert refusal(a.sync).code == refusal(init, a, fourth).code == "key_required"
    init(a, fourth, encrypt=True)
    assert a.sync().sent == 3
    for each in (remote, second, third, fourth):
        assert_unreadable(a, each)


@pytest.mark.parametrize("loss", ["branch", "file", "everything"])
def test_a_lost_marker_is_reported_and_put_back(a, b, remote, key, loss):
    if loss == "everything":
        empty(a, remote)
    elif loss == "file":
        overwrite(a, remote, "amem", "encryption.json", ["{}"])
    else:
        a.git("update-ref", "-d", "refs/heads/amem", cwd=remote)
    (a.home / "sync-state.json").unlink()
    assert "lost its encryption marker" in a.run("sync").stderr
    assert "lost its encryption marker" in a.sync().ignored[0]
    assert_unreadable(a, remote)
    init(b, remote, key=key)
    assert b.sync().received == 3


def test_without_the_marker_a_new_machine_still_needs_the_key_and_can_use_it(a, b, remote, key):
    a.git("update-ref", "-d", "refs/heads/amem", cwd=remote)
    assert refusal(init, b, remote, confirmed=True).code == "key_required"
    assert refusal(init, b, remote, key=Key.make().printed).code == "wrong_key"
    init(b, remote, key=key)
    assert b.sync().received == 3


@pytest.mark.parametrize(
    ("change", "code"), [({"key_check": "0" * 64}, "wrong_key"), ({"format": 2}, "remote_too_new")]
)
def test_another_marker_stops_the_sync(a, remote, key, change, code):
    [line] = lines_of(a, remote, "amem", "encryption.json")
    overwrite(a, remote, "amem", "encryption.json", [json.dumps({**json.loads(line), **change})])
    before = everything_in(a, remote)
    a.add("Later")
    assert (refusal(a.sync).code, everything_in(a, remote)) == (code, before)


def test_a_plain_machine_stops_once_its_remote_is_encrypted(a, b, remote):
    b.add(NOTES[0])
    b.sync(remote)
    empty(a, remote)
    init(a, remote, encrypt=True)
    assert refusal(b.sync).code == "key_required"
    a.add(NOTES[1])
    a.sync()
    a.git("update-ref", "-d", "refs/heads/amem", cwd=remote)
    assert refusal(b.sync).code == "key_required"
    init(b, remote, key=key_of(a))
    synced = b.sync()
    assert (synced.sent, synced.received, synced.ignored) == (1, 1, [])
    assert_unreadable(a, remote)


def tampered(how, lines, a, key):
    """The segment's lines after tampering, and how many of its rows survive."""
    writer = own_branch(a).split("/")[1]
    row = a.segments()[0].read_bytes().split(b"\n")[0]
    ours = Cipher(Key(base64.b32decode(key.removeprefix("amem-key-").upper())[:32]))
    first = {
        "changed": lines[0][:50] + ("A" if lines[0][50] != "A" else "B") + lines[0][51:],
        "cut": lines[0][:-20],
        "plain": row.decode(),
        "other writer": ours.seal("other", SEGMENT, [row]).decode().strip(),
        "other segment": ours.seal(writer, "000002.jsonl", [row]).decode().strip(),
        "other space": Cipher(Key.make()).seal(writer, SEGMENT, [row]).decode().strip(),
    }
    whole = {"reordered": (lines[::-1], 3), "repeated": ([*lines, lines[0]], 3), "taken out": (lines[1:], 2)}
    return whole.get(how) or ([first[how], *lines[1:]], 2)


@pytest.mark.parametrize(
    "how",
    ["changed", "cut", "plain", "other writer", "other segment", "other space", "reordered", "repeated", "taken out"],
)
def test_tampering_is_reported_and_harms_nothing(a, b, remote, key, how):
    lines, surviving = tampered(how, lines_of(a, remote, own_branch(a)), a, key)
    overwrite(a, remote, own_branch(a), SEGMENT, lines)
    init(b, remote, key=key)
    pulled = b.sync()
    assert (pulled.received, [SEGMENT in line for line in pulled.ignored]) == (surviving, [True])
    assert [SEGMENT in line for line in a.sync().ignored] == [True]
    b.sync()
    assert texts(a.notes()) == texts(b.notes()) == NOTES


def test_a_file_cut_at_a_line_end_and_a_forged_card_are_reported_and_repaired(a, b, remote, key):
    overwrite(a, remote, own_branch(a), SEGMENT, lines_of(a, remote, own_branch(a))[:1])
    overwrite(a, remote, own_branch(a), "writer.json", ['{"name":"forged"}'])
    assert [writer.name for writer in init(b, remote, key=key).writers] == [None]
    assert ["repaired" in line for line in a.sync().ignored] == [True, True]
    pulled = b.sync()
    assert (pulled.received, pulled.ignored, pulled.writers[0].name) == (3, [], "annas-laptop")


def test_a_purge_takes_the_sealed_row_out_of_history(a, b, remote, key):
    init(b, remote, key=key)
    b.sync()
    sealed = lines_of(a, remote, own_branch(a))[0]
    b.run("purge", a.rows()[0]["id"], "--yes")
    converge(b, a)
    a.git("gc", "--quiet", "--prune=now", cwd=remote)
    assert sealed.encode() not in everything_in(a, remote)
    assert (texts(a.notes()), a.sync().ignored, files_holding(a.home, NOTES[0])) == (NOTES[1:], [], [])


def test_a_move_between_encrypted_spaces(a, b, remote, key, tmp_path):
    work = str(bare_remote(a, tmp_path / "work.git"))
    init(b, remote, key=key)
    b.sync()
    sealed = lines_of(a, remote, own_branch(a))[0]
    with a.open() as memory:
        assert refusal(memory.spaces.add, "work", remote=work, encrypt=True, key=key).code == "invalid_input"
        assert memory.spaces.add("work", match="example.com/you/*", remote=work, encrypt=True).encrypted
        memory.spaces.move("work", confirmed=True)
    assert re.fullmatch(r"personal: sent .*\nwork: sent .*\n", a.run("sync").stdout)
    assert a.run("sync", "status").stdout.count("(encrypted, ") == 2
    b.sync()
    a.git("gc", "--quiet", "--prune=now", cwd=remote)
    assert (texts(b.notes()), sealed.encode() in everything_in(a, remote)) == ([], False)
    assert_unreadable(a, work)

    c = Machine(tmp_path / "c")
    assert c.error("space", "add", "work", "--remote", work)["code"] == "key_required"
    assert not (c.home / "spaces" / "work").exists()
    for machine in (b, c):
        machine.run("space", "add", "work", "--remote", work, stdin=key_of(a, "work"))
        assert texts(machine.notes()) == NOTES
