"""Reading the text files that users write, and replacing files in one step."""

import os
from collections.abc import Iterator
from pathlib import Path

from thresher.errors import ThresherError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ThresherError(f"{path} is not UTF-8 text: save it as UTF-8 (in Excel, as 'CSV UTF-8')") from None
    except OSError as error:
        raise ThresherError(f"cannot read {path}: {error.strerror}") from None


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each stripped line with its number, without blank lines and `#` comments."""
    for number, line in enumerate(text.splitlines(), 1):
        if (content := line.strip()) and not content.startswith("#"):
            yield number, content


def replace_file(path: Path, content: bytes) -> None:
    """Write so that a reader, or the next run after a crash, sees the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_bytes(content)
    draft.replace(path)
