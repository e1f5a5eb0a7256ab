"""The built-in focus judge, which uses word lists and no model. An unknown window is never a distraction."""

import re

from amem.attention.focus import statements, wordlists
from amem.attention.focus.judge.model import Case, Ruling
from amem.attention.focus.window import Window, cue, cues, has_phrase, is_one_of, normalize
from amem.knowledge.profiles.sessions import Definition

NAME = "heuristic/2"
_RESTFUL_SCENES = ("leisure", "social")
# A search for something useful begins on a home page too.
_FEED_GLANCE_SECONDS = 60


def by_statement(case: Case) -> Ruling | None:
    match statements.stance(case.said, case.window):
        case "for":
            return Ruling("focused", "it fits what you said you are doing")
        case "mention":
            return Ruling("tolerated", f"what you said mentions {statements.place(case.window)}")
        case "break":
            return Ruling("tolerated", "you said that you are on a break")
        case "against":
            return Ruling("distracted", f"you said to keep off {statements.place(case.window)}")
    return None


def _by_profile(profile: Definition, window: Window) -> Ruling | None:
    match statements.stance(f"{profile.name}. {profile.about}", window):
        case "for":
            return Ruling("focused", f"it fits what {profile.name} is about")
        case "against":
            return Ruling("distracted", f"{profile.name} rules out {statements.place(window)}")
        case "mention":
            return Ruling("tolerated", f"{profile.name} mentions {statements.place(window)}")
    if profile.scene in _RESTFUL_SCENES:
        return Ruling("tolerated", f"{profile.name} is not for work")
    return None


def _by_notes(case: Case) -> Ruling | None:
    """A note can make a window acceptable, but never makes it a distraction."""
    window = case.window
    stances = {note: statements.stance(note, window) for note in case.notes}
    relevant = [note for note, stance in stances.items() if stance in ("for", "mention")]
    if not relevant or "against" in stances.values():
        return None
    if not (window.is_for_play or window.site_among(wordlists.PLAY_SITES, wordlists.MIXED_SITES)):
        return Ruling("focused", "one of your notes is related to it") if "for" in stances.values() else None
    # Naming such a site is not enough: a note on YouTube's API says nothing about what is watched there.
    if any(statements.shares_a_word(note, window) for note in relevant):
        return Ruling("tolerated", "one of your notes is related to it")
    return None


def _is_a_call(window: Window) -> bool:
    return window.is_among(wordlists.CALLS) or bool(window.site_among(wordlists.CALLS))


def _by_calendar(case: Case) -> Ruling | None:
    if case.meeting is None:
        return None
    if _is_a_call(case.window) or statements.stance(case.meeting, case.window) == "for":
        return Ruling("focused", "it belongs to the meeting that is on")
    return Ruling("tolerated", "a meeting is on")


def _works_with(place: str, case: Case) -> bool:
    """Whether the user's work involves this site or app: they test against it, post on it, or make games."""
    if any(has_phrase(note, place) and cue(note, wordlists.OWN_PLACE_CUES) for note in map(normalize, case.notes)):
        return True
    # "twitch_client.py" counts as naming Twitch. The one-letter name X is skipped, since any file may be called x.
    work = [each for each in case.lately if statements.place(each) != place]
    if (len(place) > 1 and any(has_phrase(each.page, place) for each in work)) or statements.recurs_in(
        work, case.window
    ):
        return True
    if not is_one_of(place, wordlists.GAMES, "steam community"):
        return False
    words = f"{case.said} {case.profile.name} {case.profile.about}" if case.profile else case.said
    wanted = re.sub(rf"\b(?:{wordlists.NEGATIONS})\b[^.,;]*", "", normalize(words))
    return bool(cue(wanted, wordlists.GAME_WORK_CUES)) or any(each.is_among(wordlists.GAME_TOOLS) for each in work)


def _shows_entertainment(window: Window) -> bool:
    forum = window.parts[-1].removeprefix("r/") if window.site_among("reddit") else ""
    hints = cues(window.page, wordlists.PLAY_HINTS)
    is_hinted = bool(hints) and len(hints | cues(window.page, wordlists.FAINT_PLAY_HINTS)) > 1
    return is_one_of(forum, wordlists.PLAY_FORUMS) or bool(cue(window.page, wordlists.PLAY_CUES)) or is_hinted


def _looks_like_work(window: Window) -> bool:
    # "Board - Jira - Netflix" is where someone works.
    if any(is_one_of(part, wordlists.WORK_SITES, wordlists.MAIL, wordlists.CALLS) for part in window.parts):
        return True
    is_backstage = bool(cue(window.page, wordlists.BACKSTAGE_CUES)) and not _shows_entertainment(window)
    return is_backstage or bool(cue(window.page, wordlists.WORK_CUES))


def _is_a_feed(window: Window) -> bool:
    site = window.site_among(wordlists.FEEDS)
    return bool(site) and all(is_one_of(part, site, wordlists.FEED_PAGES, wordlists.SLOGANS) for part in window.parts)


def _by_entertainment(case: Case) -> Ruling | None:
    """The ruling for a game, or for a site that can be entertainment. None for any other window."""
    window = case.window
    play = window.product if window.is_for_play else window.site_among(wordlists.PLAY_SITES)
    if not (place := play or window.site_among(wordlists.MIXED_SITES)):
        return None
    if _looks_like_work(window):
        return Ruling("tolerated", f"it is on {place}, but looks like work")
    if not play and _shows_entertainment(window):
        return Ruling("distracted", f"it is entertainment on {place}")
    if _works_with(place, case):
        return Ruling("tolerated", f"your work has to do with {place}")
    if play:
        return Ruling("distracted", f"{place} is entertainment")
    if _is_a_feed(window):
        return Ruling("distracted", f"it is the feed of {place}", glance_seconds=_FEED_GLANCE_SECONDS)
    return Ruling("unclear", f"{place} can be work or play")


def _by_window(case: Case) -> Ruling:
    window = case.window
    is_browser = window.is_among(wordlists.BROWSERS)
    talk = (wordlists.CALLS, wordlists.CHAT, wordlists.MAIL)
    if window.is_among(*talk) or window.site_among(*talk):
        return Ruling("tolerated", "calls, chat and mail may well be work")
    if window.is_among(wordlists.MUSIC) or window.site_among(wordlists.MUSIC):
        return Ruling("tolerated", "music goes with work")
    if window.is_among(wordlists.TOOLS, wordlists.GAME_TOOLS) and not is_browser:
        # The title of a file or a shell says too little to tell one piece of work from another.
        return Ruling("focused", "it is a tool for work")
    if ruling := _by_entertainment(case):
        return ruling
    if window.site_among(wordlists.WORK_SITES) or (is_browser and cue(window.page, wordlists.WORK_CUES)):
        if case.profile and case.profile.about:
            return Ruling("tolerated", "it is work, though perhaps not what the profile is about")
        return Ruling("focused", "documentation and research go with the work")
    if window.site_among(wordlists.SEARCHES):
        return Ruling("tolerated", "you are looking something up")
    return Ruling("unclear", "nothing shows whether it is work")


def judge(case: Case) -> Ruling:
    ruling = (
        by_statement(case)
        or (case.profile and _by_profile(case.profile, case.window))
        or _by_notes(case)
        or _by_calendar(case)
        or _by_window(case)
    )
    return ruling._replace(judge=NAME)
