"""Telling a picture by its first bytes. What a server or a user calls a file decides nothing."""

import re
from typing import NamedTuple

_HEAD = 4096
_PICTURES = (
    (rb"\x89PNG", "image/png", ".png"),
    (rb"\xff\xd8\xff", "image/jpeg", ".jpg"),
    (rb"GIF8[79]a", "image/gif", ".gif"),
    (rb"RIFF....WEBP", "image/webp", ".webp"),
    (rb"....ftypavi[fs]", "image/avif", ".avif"),
    (rb"BM....\0\0\0\0", "image/bmp", ".bmp"),
    (rb"\0\0\x01\0", "image/x-icon", ".ico"),
    (rb"(?:\xef\xbb\xbf)?(?:\s|<[?!][^>]*>|\]>)*<svg[\s>]", "image/svg+xml", ".svg"),
)


class PictureType(NamedTuple):
    media_type: str
    suffix: str


def picture_type(content: bytes) -> PictureType | None:
    return next((PictureType(*it) for start, *it in _PICTURES if re.match(start, content[:_HEAD], re.DOTALL)), None)
