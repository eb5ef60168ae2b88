"""The body of a response, which ends after its announced length, with its last chunk, or with its connection."""

import re
from io import BufferedIOBase

from thresher.messages import N_
from thresher.web.failures import TRUNCATED, FetchError
from thresher.web.response_head import Head

_CHUNK_SIZE = re.compile(rb"\s*([0-9a-fA-F]+)\s*(?:;.*)?\n")
_LONGEST_LINE = 65_536


class Body:
    def __init__(self, head: Head, stream: BufferedIOBase) -> None:
        self.head, self.length, self._stream = head, head.length, stream
        self.is_read = self.length == 0  # to an end that its framing marks, so that another answer can follow
        self._left = self.length or 0  # of the body, or of the current chunk

    def read(self, most: int) -> bytes:
        """Its next bytes, which are fewer than `most` only at its end."""
        if self.length is None:
            return self._read_chunks(most) if self.head.is_chunked else self._stream.read(most)
        content = self._stream.read(min(most, self._left))
        self._left -= len(content)
        self.is_read = not self._left
        return content

    def _read_chunks(self, most: int) -> bytes:
        pieces = []
        while most and not self.is_read:
            if not self._left:
                self._start_chunk()
                continue
            if not (piece := self._stream.read(min(most, self._left))):
                raise FetchError(TRUNCATED, N_("its chunks end early"))
            pieces.append(piece)
            most, self._left = most - len(piece), self._left - len(piece)
            if not self._left:
                self._stream.readline(2)
        return b"".join(pieces)

    def _start_chunk(self) -> None:
        if not (size := _CHUNK_SIZE.fullmatch(self._stream.readline(_LONGEST_LINE))):
            raise FetchError(TRUNCATED, N_("its chunks end early"))
        self._left = int(size[1], 16)
        while not (self._left or self.is_read):  # trailers may follow the last chunk
            self.is_read = not self._stream.readline(_LONGEST_LINE).strip()
