"""Writes on a chart, in any script that an installed font has, and within a width."""

from functools import cache, lru_cache
from typing import Any

import regex
from matplotlib import font_manager
from matplotlib.figure import Figure

FONT = "DejaVu Sans"  # It comes with matplotlib, and has Latin, Greek, Cyrillic, Arabic and Hebrew.
MAX_LETTERS = 120


class Lettering:
    def __init__(self, figure: Figure, colour: str) -> None:
        self._figure = figure
        self._colour = colour

    def write(
        self, x: float, y: float, text: str, size: float, width: float | None = None, **style: Any
    ) -> None:
        """Places and the width are shares of the page. A letter that no font has becomes a question mark."""
        text = text[:MAX_LETTERS]
        fonts = {letter: _font_with(letter) for letter in text}
        drawable = "".join(letter if fonts[letter] else "?" * letter.isalnum() for letter in text).strip()
        families = [*dict.fromkeys([FONT, *filter(None, fonts.values())])]
        style = {"color": self._colour, "va": "center_baseline", "parse_math": False, **style}
        written = self._figure.text(x, y, drawable, size=size, family=families, **style)
        letters = regex.findall(r"\X", drawable)
        while width and (excess := written.get_window_extent().width / (width * self._figure.bbox.width)) > 1:
            letters = letters[: min(len(letters) - 1, int(len(letters) / excess))]
            written.set_text("".join(letters).rstrip() + "…")


@lru_cache(4096)
def _font_with(letter: str) -> str | None:
    return next(
        (name for name, file in _fonts() if font_manager.get_font(file).get_char_index(ord(letter))), None
    )


@cache
def _fonts() -> list[tuple[str, str]]:
    """Sans-serif ones first. Colour emoji fonts are bitmaps of one size, and the last resort draws boxes."""
    usable = (
        font
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and not regex.search(r"Color|Last ?Resort|^cm|STIX", font.name)
    )
    ranked = sorted(usable, key=lambda font: (font.name != FONT, "Sans" not in font.name, font.weight != 400))
    return [(font.name, font.fname) for font in ranked]
