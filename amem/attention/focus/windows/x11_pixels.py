"""Reading the pixels of one X11 window.

A library that copies a rectangle of the screen cannot tell whose pixels it got. So the window itself is asked, on the
connection that has the server grabbed, and Pillow does the rest.
"""

import io
from collections.abc import Iterator
from typing import Any, NamedTuple

from PIL import Image, ImageChops
from Xlib import X
from Xlib.ext import shape

# Anything smaller is a bar, a tooltip or a splash.
_LEAST_WIDTH, _LEAST_HEIGHT = 200, 120
_LEAST_VISIBLE = 0.5
# Enough to read a page's headings, and within every provider's limits even if it does not compress.
_LONGEST_SIDE = 1024
_RGB_MASKS = (0xFF0000, 0xFF00, 0xFF)
_ALL_PLANES = 0xFFFFFFFF

# Left, top, right and bottom, from the window's own corner.
Box = tuple[int, int, int, int]


class Pixels(NamedTuple):
    image: Image.Image
    # White where the pixel is the window's own.
    mask: Image.Image

    def within(self, mask: Image.Image) -> "Pixels":
        return Pixels(self.image, ImageChops.logical_and(self.mask, mask))

    def as_png(self) -> bytes | None:
        """With all else blacked out. None if too little is left."""
        box = self.mask.getbbox()
        if not box or box[2] - box[0] < _LEAST_WIDTH or box[3] - box[1] < _LEAST_HEIGHT:
            return None
        if self.mask.histogram()[0] > (1 - _LEAST_VISIBLE) * self.mask.width * self.mask.height:
            return None
        image = Image.composite(self.image, Image.new("RGB", self.image.size), self.mask).crop(box)
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        image.save(png := io.BytesIO(), "PNG")
        return png.getvalue()


def _box(other: Any, window: Any, *, with_border: bool = False) -> Box:
    corner, size = window.translate_coords(other, 0, 0), other.get_geometry()
    border = size.border_width if with_border else 0
    return corner.x - border, corner.y - border, corner.x + size.width + border, corner.y + size.height + border


def _lineage(window: Any) -> Iterator[Any]:
    """The window, its frames, and last the root."""
    while window:
        yield window
        window = window.query_tree().parent


def _above(window: Any) -> list[Any]:
    """The siblings that are drawn over it."""
    parent = window.query_tree().parent
    siblings = parent.query_tree().children if parent else [window]
    later = ((each, each.get_attributes()) for each in siblings[siblings.index(window) + 1 :])
    return [each for each, its in later if its.map_state == X.IsViewable and its.win_class != X.InputOnly]


def _outline(display: Any, other: Any, window: Any) -> list[Box]:
    """Where `other` lets itself and its children draw. It need not be a rectangle."""
    left, top, *_ = box = _box(other, window)
    if not display.has_extension(shape.extname):
        return [box]
    parts = other.shape_get_rectangles(shape.SK.Bounding).rectangles
    return [(left + r.x, top + r.y, left + r.x + r.width, top + r.y + r.height) for r in parts]


def _on_screen(window: Any) -> Box:
    lefts, tops, rights, bottoms = zip(*(_box(each, window) for each in _lineage(window)), strict=True)
    return max(lefts), max(tops), min(rights), min(bottoms)


def own_area(display: Any, window: Any) -> Image.Image:
    """A mask of the window's size. X11 answers with other windows' pixels wherever this one is covered or cut away."""
    size = _box(window, window)[2:]
    mask = Image.new("1", size)
    mask.paste(1, _on_screen(window))
    for each in _lineage(window):
        allowed = Image.new("1", size)
        for box in _outline(display, each, window):
            allowed.paste(1, box)
        for other in _above(each):
            allowed.paste(0, _box(other, window, with_border=True))
        mask = ImageChops.logical_and(mask, allowed)
    return mask


def _is_true_color(display: Any, depth: int, visual_id: int) -> bool:
    """Whether a pixel is four bytes, with eight bits to a color."""
    bits = {each.depth: each.bits_per_pixel for each in display.display.info.pixmap_formats}
    visuals = (visual for each in display.screen().allowed_depths for visual in each.visuals)
    masks = [(v.red_mask, v.green_mask, v.blue_mask) for v in visuals if v.visual_id == visual_id]
    return bits.get(depth) == 32 and _RGB_MASKS in masks


def read(display: Any, window: Any) -> Pixels | None:
    """Call it with the server grabbed, so that no window moves between the mask and the pixels."""
    left, top, right, bottom = _on_screen(window)
    if right <= left or bottom <= top:
        return None
    size = right - left, bottom - top
    reply = window.get_image(left, top, *size, X.ZPixmap, _ALL_PLANES)
    if not _is_true_color(display, reply.depth, reply.visual):
        return None
    layout = "BGRX" if display.display.info.image_byte_order == X.LSBFirst else "XRGB"
    mask = own_area(display, window)
    image = Image.new("RGB", mask.size)
    image.paste(Image.frombytes("RGB", size, reply.data, "raw", layout), (left, top))
    return Pixels(image, mask)
