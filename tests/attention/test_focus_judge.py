"""What the built-in judge must let be, and what it must notice."""

import pytest

from amem.attention.focus import statements
from amem.attention.focus.judge import builtin
from amem.attention.focus.judge.model import Case, Ruling
from amem.attention.focus.window import Window
from amem.knowledge.profiles.sessions import Definition
from tests.support.desks import EDITOR, NETFLIX

TWITCH = ("Firefox", "somebody - Twitch — Mozilla Firefox")


def page(title):
    return ("Safari", title)


def verdict(window, *, about="", said="", notes=()):
    return builtin.judge(Case(said, Definition("Coding", about), notes, None, Window(*window))).verdict


@pytest.mark.parametrize(
    "window",
    [
        ("Roblox Studio", "Place1"), ("Unreal Editor for Fortnite", "Island"), ("chess-trainer", "Board"),
        ("Steam Audio", ""), ("Heroic Labs Nakama", ""), ("Epic Games Launcher", ""), ("twitch-bot", "Logs"),
        ("Minecraft", "Minecraft 1.21 (dev)"), page("Twitch - Acme wiki"), page("Instagram: rollout plan"),
        page("Netflix - Browser compatibility"), page("One to one - Max"), page("Stream Manager - Twitch"),
        page("Authorize Acme - Twitch"), page("Professional dashboard • Instagram"),
        page("Gossip in Cassandra - YouTube"), page("Why the linker fails : r/cpp"),
        page("The Gameplay Ability System - YouTube"), page("Diels-Alder reaction - YouTube"),
        page("Ahead-of-time compilation - YouTube"), page("Feed | LinkedIn"),
        page("Compilation fails on ARM : r/cpp"), page("Board - Jira - Netflix"), page("Logotipo | Marca"),
    ],
)  # fmt: skip
def test_work_that_resembles_play_is_no_distraction(window):
    assert verdict(window) != "distracted"


@pytest.mark.parametrize(
    "window",
    [
        ("Google Chrome", "A show - Hulu - Audio playing - High memory usage - 1.2 GB - Google Chrome - Engineering"),
        ("Google Chrome", "Hulu - Part of group Later - Pinned - Google Chrome – Sam (example.com)"),
        ("msedge.exe", "A show - Hulu and 3 more pages - Sam - Microsoft\u200b Edge"),
        ("msedge.exe", "A show - Hulu - Profile 2 - Microsoft\u200b Edge"),
        ("firefox", "Hulu — Firefox Developer Edition"), ("org.gnome.Mines", "Mines"), ("Minecraft* 1.20.1", ""),
        page("Live scores - BBC Sport"), page("Prime Video: A show"), page("Reddit - The heart of the internet"),
        page("Sam (@sam) • Instagram photos and videos"), page("Look at him : r/aww"), page("Inicio / X"),
        page("搞笑合集_哔哩哔哩_bilibili"), page("Cute puppies - YouTube"),
    ],
)  # fmt: skip
def test_plain_entertainment_is_seen_behind_what_a_browser_adds(window):
    assert verdict(window) == "distracted"


def test_what_a_browser_adds_does_not_make_a_title_new():
    added = ("", " - Audio playing", " - Memory usage - 312 MB", " and 12 more pages")
    assert len({Window("Chromium", f"A talk{each} - Chromium").context for each in added}) == 1


@pytest.mark.parametrize(
    "text",
    [
        "not sure why Twitch drops frames", "no sound on Twitch", "don't forget to check Twitch",
        "the overlay does not load in Twitch", "Twitch does not send the event", "migrating away from Twitch",
        "no Twitch alerts arrive", "avoid Twitch rate limits", "out of memory when embedding Twitch",
    ],
)  # fmt: skip
def test_a_negative_sentence_about_a_place_does_not_rule_it_out(text):
    assert verdict(TWITCH, said=text) == verdict(TWITCH, about=text) == "tolerated"


@pytest.mark.parametrize(
    "text",
    [
        "no Twitch", "The parser, no Twitch today", "writing (no Reddit, mail or twitch.com)", "Twitch is off limits",
        "don't let me open Twitch", "I need to stay off Reddit and Twitch until noon", "no Reddit, no Twitch",
    ],
)  # fmt: skip
def test_a_place_that_is_forbidden_is_ruled_out(text):
    assert statements.stance(text, Window(*TWITCH)) == "against"


def test_words_about_the_work_forbid_no_tool_and_begin_no_break():
    assert verdict(EDITOR, about="plain language, no code") == "focused"
    assert verdict(("Slack", "general"), about="the Teams bot, not Slack") == "tolerated"
    assert verdict(TWITCH, said="the parser, not Twitch") == "distracted"
    assert verdict(TWITCH, said="fixing the line break in invoices") == "distracted"


def test_a_note_that_only_names_a_site_does_not_excuse_it():
    assert verdict(TWITCH, notes=["The Twitch API allows 800 points a minute"]) == "distracted"
    assert verdict(TWITCH, notes=["Overlays are checked on our Twitch channel"]) == "tolerated"
    assert verdict(page("Funniest goats - YouTube"), notes=["Our demos are on YouTube"]) == "distracted"


def test_a_place_that_the_work_has_to_do_with_is_let_be_for_a_while(desk):
    game = ("steam_app_480", "Spacewar")
    assert [verdict(game, about=about) for about in ("our puzzle game", "billing, no games")] == [
        "tolerated",
        "distracted",
    ]
    desk.begin()
    for work, play in ((("Code", "twitch_client.py"), TWITCH), (("Godot", "main.tscn"), game)):
        desk.verdict(work)
        assert (desk.verdict(play), desk.verdict(NETFLIX)) == ("tolerated", "distracted")
        desk.now += 1800
        assert desk.verdict(play) == "distracted"


@pytest.mark.parametrize(("seconds_of_work", "is_nudged"), [(30, True), (400, False)])
def test_glances_add_up_if_they_are_close_together(desk, seconds_of_work, is_nudged):
    desk.begin()
    seen = []
    for _ in range(6):
        seen += desk.stay(NETFLIX, 15)
        desk.look(EDITOR)
        desk.look(EDITOR, after=seconds_of_work)
    assert not any(each.nudge for each in seen[:9]) and any(each.nudge for each in seen) == is_nudged


def test_a_feed_gets_a_minute_in_which_to_search(desk):
    desk.begin()
    nudged = [bool(each.nudge) for each in desk.stay(page("(3) YouTube"), 70)]
    assert nudged == [False] * 13 + [True]
    desk.stay(NETFLIX, 300)
    desk.stay(EDITOR, 95)
    assert not any(each.nudge for each in desk.stay(page("YouTube"), 30))


def test_a_verdict_given_for_one_profile_is_not_cached_for_the_next(a, desk):
    def judge(_):
        with a.open(clock=lambda: desk.now) as other:
            other.focus.start("Writing")
        return Ruling("focused", "so it seems")

    desk.focus.add("Writing")
    desk.begin()
    assert desk.verdict(NETFLIX, judge=judge) == "tolerated"
    assert desk.look(NETFLIX).gate != "cache"
