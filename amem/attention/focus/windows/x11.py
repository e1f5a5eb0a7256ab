"""The front window of an X11 display."""

import io
import time
from contextlib import redirect_stdout, suppress
from typing import Any

from Xlib import X, error
from Xlib.display import Display
from Xlib.ext import screensaver

from amem.attention.focus.window import Window
from amem.attention.focus.windows import compound_text
from amem.base.extras import requiring_extra
from amem.base.privacy.display import one_line
from amem.errors import AmemError

_MOST_WORDS = 1024  # of four bytes, read from one property
_SETTLE_SECONDS = 0.3
_UNREACHABLE = (error.DisplayError, error.ConnectionClosedError, error.XauthError, OSError, OverflowError)


class X11:
    name = "X11"

    def __init__(self, display_name: str, idle_seconds: float) -> None:
        self._display_name = display_name
        self._idle_seconds = idle_seconds
        self._display: Any = None
        # What `front` last returned, and the X11 window that it describes.
        self._front: tuple[Window, Any] | None = None

    def front(self) -> Window | None:
        self._front = None
        try:
            if self._display is None:
                with redirect_stdout(io.StringIO()):  # python-xlib prints warnings about .Xauthority
                    self._display = Display(self._display_name)
            self._front = self._find_front()
            return self._front[0] if self._front else None
        except error.XError:
            return None  # the window closed between two requests
        except _UNREACHABLE as cause:
            self.close()
            raise AmemError(
                "display_unreachable",
                f"The X11 display {one_line(self._display_name)} cannot be reached.",
                "Check DISPLAY and XAUTHORITY.",
            ) from cause

    def screenshot(self) -> bytes | None:
        with requiring_extra("screenshots", "The setting focus.send_screenshots"):
            from amem.attention.focus.windows import x11_pixels
        if not self._front:
            return None
        display, window = self._display, self._front[1]
        try:
            # What was covered a moment ago may not have been painted again yet.
            uncovered = x11_pixels.own_area(display, window)
            time.sleep(_SETTLE_SECONDS)
            # No other program can raise, move or rename a window until the grab ends.
            display.grab_server()
            try:
                pixels = x11_pixels.read(display, window) if self._is_front_unchanged() else None
            finally:
                display.ungrab_server()
                display.flush()
            # A browser may paint another tab before it changes its title.
            time.sleep(_SETTLE_SECONDS)
            is_sound = pixels and pixels.mask.size == uncovered.size and self._is_front_unchanged()
            return pixels.within(uncovered).as_png() if pixels and is_sound else None
        except (error.XError, ValueError, *_UNREACHABLE):
            return None  # a window closed or was reparented meanwhile. `front` reports a lost display.

    def close(self) -> None:
        self._front = None
        display, self._display = self._display, None
        if display is not None:
            with suppress(*_UNREACHABLE):
                display.close()

    @property
    def _root(self) -> Any:
        return self._display.screen().root

    def _find_front(self) -> tuple[Window, Any] | None:
        return None if self._is_idle() or self._is_covered() else self._described(self._active())

    def _is_front_unchanged(self) -> bool:
        then, now = self._front, self._find_front()
        return bool(then and now and then[1] == now[1] and then[0].context == now[0].context)

    def _is_idle(self) -> bool:
        if not self._display.has_extension(screensaver.extname):
            return False
        saver = self._root.screensaver_query_info()
        return bool(saver.state == screensaver.StateOn or saver.idle >= self._idle_seconds * 1000)

    def _is_covered(self) -> bool:
        """Whether an unmanaged window fills the screen. Lockers such as i3lock do this and keep the active window."""
        screen = self._root.get_geometry()
        for window in reversed(self._root.query_tree().children):
            with suppress(error.XError):
                attributes = window.get_attributes()
                if attributes.map_state != X.IsViewable or attributes.win_class == X.InputOnly:
                    continue
                if not attributes.override_redirect:
                    return False
                size = window.get_geometry()
                if size.width >= screen.width and size.height >= screen.height:
                    return True
        return False

    def _active(self) -> Any:
        named = self._property(self._root, "_NET_ACTIVE_WINDOW")
        if named and named.format == 32 and len(named.value) and named.value[0]:
            window = self._display.create_resource_object("window", named.value[0])
            with suppress(error.XError):  # the property is outdated if the window manager has exited
                if window.get_attributes().map_state == X.IsViewable:
                    return window
        focus = self._display.get_input_focus().focus
        return self._root.query_pointer().child if focus == X.PointerRoot else focus

    def _described(self, window: Any) -> tuple[Window, Any] | None:
        """The window or its nearest named ancestor, after its app and title, since toolkits focus a nameless child."""
        while not isinstance(window, int) and window != self._root:
            instance, _, kind = self._text(window, "WM_CLASS").partition("\0")
            app = one_line(kind.strip("\0") or instance)
            title = one_line((self._text(window, "_NET_WM_NAME") or self._text(window, "WM_NAME")).replace("\0", " "))
            parent = window.query_tree().parent
            if parent == self._root and window.get_attributes().override_redirect:
                break  # where a window manager rests the focus when no window has it
            named = app or (title and (parent == self._root or self._property(window, "WM_STATE")))
            if named and app != "FocusProxy":  # Java names that child
                return Window(app or "unknown", title), window
            window = parent
        return None

    def _property(self, window: Any, name: str) -> Any:
        return window.get_property(self._display.get_atom(name), X.AnyPropertyType, 0, _MOST_WORDS)

    def _text(self, window: Any, name: str) -> str:
        found = self._property(window, name)
        if not found or found.format != 8:
            return ""
        data, kind = bytes(found.value), self._display.get_atom_name(found.property_type)
        if kind == "COMPOUND_TEXT" and b"\x1b" in data:  # without an escape sequence it is the same as STRING
            data, kind = compound_text.as_utf8(data, self._display_name, found.property_type), "UTF8_STRING"
        # As python-xlib's get_full_text_property does, which has no size limit and fails on a torn character.
        return data.decode("utf-8" if kind == "UTF8_STRING" else "latin-1", "replace")
