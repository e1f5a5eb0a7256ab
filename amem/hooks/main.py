"""`amem hook NAME`. It always exits 0: any other code may block the user's prompt."""

import os

from amem.base.home import Home, is_switched_off
from amem.errors import AmemError
from amem.hooks.duplicates import Firing
from amem.hooks.host import Event

# By name: the module, its function, and the event that fires it in Claude Code.
HOOKS = {
    "session-start": ("session_start", "respond", "SessionStart"),
    "prompt": ("reminders", "on_prompt", "UserPromptSubmit"),
    "file": ("reminders", "on_file", "PreToolUse"),
    "failure": ("failure", "respond", "PostToolUseFailure"),
    "compact": ("session", "on_compact", "PreCompact"),
    "stop": ("session_end", "on_stop", "Stop"),
    "session-end": ("session_end", "respond", "SessionEnd"),
}


def _warn(message: str) -> None:
    os.write(2, f"amem: {message}\n".encode(errors="replace"))


def _count(home: Home, event: Event, context: str) -> None:
    if (context or event.is_failure) and event.reaches_model and not event.is_rehearsal:
        from amem.hooks import unheard  # which every hook that has something to say has loaded

        short_ids = filter(unheard.is_id, unheard.checksums(context))
        home.record_usage("failure" if event.is_failure else "hook", len(context.encode(errors="replace")), short_ids)


def run(arguments: list[str]) -> None:
    try:
        name = next((argument for argument in arguments if argument in HOOKS), None)
        if name is None:
            _warn(f"no such hook. Use one of: {', '.join(HOOKS)}.")
            return
        module, function, event_name = HOOKS[name]
        event = Event.read()
        home = Home.locate(os.environ)
        may_start_home = name == "prompt" and "remember" in event.text("prompt").lower()
        if is_switched_off(os.environ) or not (home.started or may_start_home):
            return
        firing = Firing(home, event, name, arguments) if home.started else None
        if firing and firing.is_duplicate():
            return
        try:
            respond = getattr(__import__(f"amem.hooks.{module}", fromlist=[function]), function)
            _count(home, event, event.answer(event_name, *respond(home, event)))
        except AmemError as error:
            if name == "session-start":  # once a session is enough to hear of it
                event.answer(event_name, for_person=f"amem: {error}")
            _warn(f"{error.code}: {error}")
        if firing:
            firing.finish()
    except Exception as error:
        _warn(f"the hook failed ({type(error).__name__}: {error}). Run `amem doctor`.")
    finally:
        os._exit(0)  # nothing is buffered, and tearing the interpreter down would take a tenth of the time
