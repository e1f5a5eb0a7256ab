"""`amem hook NAME`. It always exits 0: any other code may block the user's prompt."""

import os
import sys

from amem.errors import AmemError
from amem.hooks.host import Event

_HOOKS = {"session-start": ("amem.hooks.session_start", "SessionStart")}


def _warn(message: str) -> None:
    os.write(2, f"amem: {message}\n".encode(errors="replace"))


def run(arguments: list[str]) -> None:
    try:
        name = next((argument for argument in arguments if argument in _HOOKS), None)
        if name is None:
            _warn(f"no such hook. Use one of: {', '.join(_HOOKS)}.")
            return
        module, event_name = _HOOKS[name]
        event = Event.read()
        try:
            __import__(module)
            event.answer(event_name, *sys.modules[module].respond(event))
        except AmemError as error:
            event.answer(event_name, for_person=f"amem: {error}")
            _warn(f"{error.code}: {error}")
    except Exception as error:
        _warn(f"the hook failed ({type(error).__name__}: {error}). Run `amem doctor`.")
    finally:
        os._exit(0)  # nothing is buffered, and tearing the interpreter down would take a tenth of the time
