"""X11's compound text, in which xterm names its windows. python-xlib does not decode it, so libX11 does."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_ulong, c_void_p


class _TextProperty(ctypes.Structure):
    _fields_ = (("value", c_char_p), ("encoding", c_ulong), ("format", c_int), ("nitems", c_ulong))


def as_utf8(data: bytes, display_name: str, type_atom: int) -> bytes:
    """Convert compound text to UTF-8. The result is empty if libX11 is missing or cannot convert it."""
    try:
        xlib = ctypes.CDLL("libX11.so.6")
    except OSError:
        return b""
    xlib.XOpenDisplay.restype = c_void_p
    # Not kept open: libX11 ends the process when the server of an open display goes away.
    if not (display := c_void_p(xlib.XOpenDisplay(display_name.encode()))):
        return b""
    given, texts, count = _TextProperty(data, type_atom, 8, len(data)), POINTER(c_char_p)(), c_int()
    xlib.Xutf8TextPropertyToTextList(display, byref(given), byref(texts), byref(count))
    xlib.XCloseDisplay(display)
    converted = b"\0".join(texts[: count.value])
    xlib.XFreeStringList(texts)
    return converted
