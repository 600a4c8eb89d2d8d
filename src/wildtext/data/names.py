"""Image names, and the ways in which label files dress them up."""

import re
from typing import NamedTuple

from wildtext.suffixes import PHOTO_SUFFIXES, VIDEO_SUFFIXES

_PREFIXES = r"(?:(?:poly|rect)_gt_|(?:gt|res|pred|det|voc)_)"
PHOTO_PATTERN = f"(?:{'|'.join(map(re.escape, PHOTO_SUFFIXES))})"
_DRESSED = re.compile(rf"(.*/)?{_PREFIXES}?(.+?)(?:_GT|{PHOTO_PATTERN})?", re.IGNORECASE | re.DOTALL)
_DIGITS = re.compile(r"([0-9]+)")
_NUMBERED = re.compile(r"(?:(.*)/)?([^/]*?)([0-9]{1,18})([^0-9/]*)", re.DOTALL)


def bare_name(name: str) -> str:
    """Without the prefix of a label file or the suffix of a photo. Folders stay.

    >>> [bare_name(name) for name in ("poly_gt_img7", "test/res_img7", "img7.JPG", "shop.a")]
    ['img7', 'test/img7', 'img7', 'shop.a']
    """
    match = _DRESSED.fullmatch(name)
    return (match[1] or "") + match[2] if match else name


def natural_order(name: str) -> list[str]:
    """A sort key that puts img2 before img10."""
    pieces = _DIGITS.split(name)
    pieces[1::2] = [digits.zfill(20) for digits in pieces[1::2]]
    return pieces


def last_number(name: str) -> int | None:
    """
    >>> last_number("cam2_0007"), last_number("shop")
    (7, None)
    """
    runs = _DIGITS.findall(name)
    return int(runs[-1][-18:]) if runs else None


class Numbered(NamedTuple):
    """A name around its last number, which in a photo that was cut from a video is the frame's."""

    folder: str
    prefix: str
    number: int
    rest: str

    @property
    def stem(self) -> str:
        """The prefix without what parts it from the number."""
        return re.sub(r"(?<![\W_])[\W_]+$", "", self.prefix)


def split_number(name: str) -> Numbered | None:
    """
    >>> split_number("cam2/street_007b"), split_number("cam2/shop")
    (Numbered(folder='cam2', prefix='street_', number=7, rest='b'), None)
    """
    match = _NUMBERED.fullmatch(name)
    return Numbered(match[1] or "", match[2], int(match[3]), match[4]) if match else None


def without_video_suffix(name: str) -> str:
    """
    >>> without_video_suffix("street.MP4"), without_video_suffix("cam.1")
    ('street', 'cam.1')
    """
    return name.rpartition(".")[0] if name.lower().endswith(VIDEO_SUFFIXES) else name
