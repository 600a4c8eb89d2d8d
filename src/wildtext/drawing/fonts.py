"""A font that has the characters of a text."""

import importlib.util
from functools import cache
from pathlib import Path

from PIL import ImageFont

from wildtext.files.source import StrPath

# Pillow looks for these in the system's font folders: those of Linux, Windows and macOS.
_WIDE_FONTS = (
    "NotoSansCJK-Regular.ttc",
    "NotoSansCJK-VF.ttc",
    "wqy-zenhei.ttc",
    "wqy-microhei.ttc",
    "DroidSansFallbackFull.ttf",
    "ipaexg.ttf",
    "YuGothM.ttc",
    "msgothic.ttc",
    "msyh.ttc",
    "malgun.ttf",
    "Hiragino Sans GB.ttc",
    "Arial Unicode.ttf",
)
_NO_CHARACTER = "\U0010fffd"


class Fonts:
    """`lacking` gathers the characters that no font has."""

    def __init__(self, own: StrPath | None = None) -> None:
        self.lacking: set[str] = set()
        self._own = [str(own)] if own else []

    def for_text(self, text: str, size: int) -> ImageFont.FreeTypeFont:
        paths = [*self._own, plain_font(), *(() if text.isascii() else wide_fonts())]
        lacks = {path: {character for character in text if not has_glyph(path, character)} for path in paths}
        best = min(paths, key=lambda path: len(lacks[path]))
        self.lacking |= lacks[best]
        return _font(best, size)


@cache
def _font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


@cache
def has_glyph(path: str, character: str) -> bool:
    font = _font(path, 12)
    return character.isspace() or bytes(font.getmask(character)) != bytes(font.getmask(_NO_CHARACTER))


@cache
def plain_font() -> str:
    """DejaVu Sans comes with Matplotlib, which need not be imported for it."""
    package = importlib.util.find_spec("matplotlib")
    return str(Path(str(package and package.origin)).with_name("mpl-data") / "fonts/ttf/DejaVuSans.ttf")


@cache
def wide_fonts() -> list[str]:
    def installed(name: str) -> str | None:
        try:
            return str(ImageFont.truetype(name).path)
        except OSError:
            return None

    return list(filter(None, map(installed, _WIDE_FONTS)))
