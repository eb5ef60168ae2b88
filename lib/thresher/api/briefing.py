"""Writing a workspace's briefing to a file."""

from contextlib import nullcontext
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import IO

from thresher.delivery.briefing import BriefingFormat, make_briefing, render
from thresher.errors import OptionError
from thresher.exports.output import open_output
from thresher.files import AnyPath
from thresher.tables.store import Store
from thresher.translation import CHINESE, ENGLISH
from thresher.workspace import WorkspaceFolder

_FORMATS: dict[str, BriefingFormat] = {"html": "html", "htm": "html", "md": "md", "markdown": "md", "docx": "docx"}
_LANGUAGES = {None: None, "zh": CHINESE, "en": ENGLISH}


def write_briefing(
    workspace: WorkspaceFolder,
    output: AnyPath | IO[bytes],
    named: str | None,
    since: datetime,
    published: bool,
    language: str | None,
) -> int:
    suffix = Path(output).suffix[1:] if isinstance(output, str | PathLike) else ""
    if not (file_format := _FORMATS.get((named or suffix).lower())):
        raise OptionError("a briefing is a .html, .md or .docx file: name it so, or give --format")
    if language not in _LANGUAGES:
        raise OptionError("{name} must be one of {names}", name="language", names="zh, en")
    Store(workspace.tables_path).require()
    briefing = make_briefing(workspace, since, published=published, language=_LANGUAGES[language])
    with open_output(Path(output)) if isinstance(output, str | PathLike) else nullcontext(output) as stream:
        stream.write(render(briefing, file_format))
    return briefing.count
