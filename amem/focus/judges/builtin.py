"""The built-in judge: word lists, and no model. What it does not know is never a distraction."""

from amem.focus import lexicon, statements
from amem.focus.judges.case import Case, Ruling
from amem.focus.window import Window, cue, plain
from amem.profiles.definitions import Definition

NAME = "heuristic/1"
_RESTFUL_SCENES = ("leisure", "social")


def by_statement(case: Case) -> Ruling | None:
    match statements.stance(case.said, case.window):
        case "for":
            return Ruling("focused", "it fits what you said you are doing")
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
    if profile.scene in _RESTFUL_SCENES:
        return Ruling("tolerated", f"{profile.name} is not for work")
    return None


def _by_notes(case: Case) -> Ruling | None:
    """A note can excuse a window, and never accuses one."""
    stances = {statements.stance(note, case.window) for note in case.notes}
    if "for" not in stances or "against" in stances:
        return None
    if statements.place(case.window) and case.window.site_among(lexicon.PLAY_SITES, lexicon.MIXED_SITES):
        return Ruling("tolerated", "one of your notes bears on it")
    return Ruling("focused", "one of your notes bears on it")


def _is_a_call(window: Window) -> bool:
    return window.is_among(lexicon.CALLS) or bool(window.site_among(lexicon.CALLS))


def _by_calendar(case: Case) -> Ruling | None:
    if case.meeting is None:
        return None
    if _is_a_call(case.window) or statements.stance(case.meeting, case.window) == "for":
        return Ruling("focused", "it belongs to the meeting that is on")
    return Ruling("tolerated", "a meeting is on")


def _by_window(window: Window, *, is_narrowed: bool) -> Ruling:
    title, is_browser = plain(window.title), window.is_among(lexicon.BROWSERS)
    looks_like_work = bool(cue(title, lexicon.WORK_CUES))
    talk = (lexicon.CALLS, lexicon.CHAT, lexicon.MAIL)
    if window.is_among(*talk) or window.site_among(*talk):
        return Ruling("tolerated", "calls, chat and mail may well be work")
    if window.is_among(lexicon.MUSIC) or window.site_among(lexicon.MUSIC):
        return Ruling("tolerated", "music goes with work")
    if window.is_among(lexicon.TOOLS) and not is_browser:
        # The title of a file or a shell says too little to tell one piece of work from another.
        return Ruling("focused", "it is a tool for work")
    play = window.site_among(lexicon.PLAY_SITES) or (window.is_among(lexicon.GAMES) and window.app)
    mixed = window.site_among(lexicon.MIXED_SITES)
    if (play or mixed) and looks_like_work:
        return Ruling("tolerated", f"it is on {play or mixed}, but looks like work")
    if play:
        return Ruling("distracted", f"{play} is entertainment")
    if mixed and cue(title, lexicon.PLAY_CUES):
        return Ruling("distracted", f"it is entertainment on {mixed}")
    if window.site_among(lexicon.WORK_SITES) or (is_browser and looks_like_work):
        if is_narrowed:
            return Ruling("tolerated", "it is work, though perhaps not what the profile is about")
        return Ruling("focused", "documentation and research go with the work")
    if window.site_among(lexicon.SEARCHES):
        return Ruling("tolerated", "you are looking something up")
    return Ruling("unclear", f"{mixed} can be work or play" if mixed else "nothing shows whether it is work")


def judge(case: Case) -> Ruling:
    ruling = (
        by_statement(case)
        or (case.profile and _by_profile(case.profile, case.window))
        or _by_notes(case)
        or _by_calendar(case)
        or _by_window(case.window, is_narrowed=bool(case.profile and case.profile.about))
    )
    return ruling._replace(judge=NAME)
