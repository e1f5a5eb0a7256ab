import pytest

from amem.base.privacy.display import clip, one_line, printable
from amem.base.privacy.screen import Screen, drop_private
from tests.support.refusals import refusal
from tests.support.world import files_holding, texts

# Made up, and joined here so that no scanner takes this file for a leak.
NOISE = "a1B2c3D4e5" * 4
TOKEN = "ghp" + "_" + NOISE[:36]
WORD = "hunter" + "2abc9"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f"use {TOKEN}.", "GitHub token"),
        ("AKIA" + NOISE[:16].upper(), "AWS access key"),
        ("-----BEGIN OPENSSH PRIVATE" + " KEY-----\nabc", "private key"),
        ("sk-" + "ant-api03-" + NOISE, "API key"),
        ("sk_" + "live_" + NOISE, "Stripe key"),
        ("xox" + "b-1234-" + NOISE, "Slack token"),
        (f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}", "JSON web token"),
        (f"postgres://app:{WORD}@db/main", "URL with a password"),
        (f"postgres://app:%40{WORD}@db/main", "URL with a password"),
        (f"Authorization: Bearer {NOISE}", "bearer token"),
        (f"Authorization: Basic {NOISE}", "HTTP password"),
        *(
            (form.format(WORD), "password or key")
            for form in (
                "password={}", '"api_key": "{}"', "the password is {}", "the password is: {}", "**Password:** {}",
                "password:\t{}", "mysql --password {}", "DB_PASS={}", 'token := "{}"', "'password' => '{}'",
                "secret_key_base: {}", 'env["TOKEN"] = "{}"',
            )
        ),
    ],
)  # fmt: skip
def test_credentials_are_named(text, kind):
    assert Screen().secret_kind({"text": text}) == kind


@pytest.mark.parametrize(
    "text",
    [
        "rotate the password monthly",
        "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "tenant 550e8400-e29b-41d4-a716-446655440000",
        "postgres://user:password@localhost/db and postgres://u:${PASS}@db and ftp://u:%PASS%@host",
        "ssh://git@example.com:2222/app and http://localhost:8080/@me",
        "password=os.environ['X'], token=GITHUB_TOKEN, secret: /run/secrets/db1",
        "token = self.oauth2Token",
        "The password is SHA-256-hashed and the token is OAuth2-based",
        "max_token=4096tokens",
        "Authorization: Basic authentication is used",
        "pass --token --verbose2 or --password $DB_PASSWORD1",
        "use task-runner-configuration1234",
    ],
)
def test_ordinary_talk_passes(text):
    assert Screen().secret_kind({"text": text}) is None


@pytest.mark.parametrize("field", ["title", "ref", "tags", "paths"])
def test_every_field_is_screened(a, field):
    assert refusal(a.add, "x", **{field: TOKEN}).code == "secret"


def test_the_command_line_neither_stores_nor_echoes_a_token(a):
    note = a.add("rotate the password monthly")
    for arguments in (["add", TOKEN], ["edit", note.id, "-"], ["add", "unquoted", TOKEN], ["add", f"--x {TOKEN}"]):
        result = a.run("note", *arguments, stdin=TOKEN, code=None)
        assert result.returncode and TOKEN not in result.stdout + result.stderr
    assert files_holding(a.user_home, TOKEN) == []


def test_permission_is_recorded_and_covers_only_its_own_words(a, memory):
    note = a.add(TOKEN, allow_secret=True)
    assert a.rows()[0]["payload"]["allow_secret"] is True
    assert memory.notes.edit(note.id, title="A sample").text == TOKEN
    assert refusal(memory.notes.edit, note.id, title=f"password={WORD}").code == "secret"
    memory.notes.edit(note.id, "clean")
    assert "allow_secret" not in a.rows()[-1]["payload"]


def test_move_and_promote_take_the_flag_that_their_refusal_names(a, memory):
    short, long = a.add("acme one", tier="short"), a.add("acme two")
    memory.config.set("privacy.deny", "acme")
    assert "--allow-secret" in refusal(memory.notes.promote, short.id).hint
    assert a.json("promote", short.id, "--allow-secret")["tier"] == "long"
    assert a.json("note", "move", long.id, "--scope", "shared", "--allow-secret")["scope"] == "shared"


def test_denied_words(a, memory):
    memory.config.set("privacy.deny", "Acme, blue bird, 秘密, c++")
    for text in ("ACME's plan", "ａｃｍｅ", "acme_corp", "Blue\nBird", "这是秘密计划", "in C++."):
        error = refusal(a.add, text)
        assert error.code == "secret" and text not in str(error)
    assert a.add("acmeist bluebird").status == "active"


def test_private_spans_are_dropped_before_the_screen(a):
    a.add(f"keep <PRIVATE>a <private>b</private>\n{TOKEN}</private>this", title="<private>hidden</private>")
    assert texts(a.notes()) == ["keep this"]
    assert files_holding(a.home, TOKEN) == files_holding(a.home, "hidden") == []
    assert refusal(a.add, "keep <private>open").code == "invalid_input"
    assert drop_private("keep <private>open", unclosed_runs_to_end=True) == "keep "


def test_shown_text_cannot_drive_a_terminal():
    assert printable("a\x1b[2J\r\n\tb\x9b\u202e\U000e0041") == "a\ufffd[2J\n\tb\ufffd\ufffd"
    assert one_line("a\u2028b\n c") == "a b c"
    assert clip("日本語です", 10) == "日本…"
