"""Whether the crawl has stopped without being asked to."""

import time

from thresher.messages import from_json, msg
from thresher.tables.control import Control
from thresher.when import local_time
from thresher.workspace import WorkspaceFolder

_TO_RESTART = 120.0  # seconds; a service that starts a killed crawl again within this has mended it
_TO_RECOVER = 3600.0  # a crawl that fails again within this has one trouble, not two
_LONGEST_REST = 50 * 3600.0  # a nightly job has then missed two nights


def crawl_stoppage(workspace: WorkspaceFolder) -> str | None:
    control = Control(workspace.tables_path)
    if not (last := control.last_run()):
        return None
    silence, moment = time.time() - last.at, f"{local_time(last.at):%Y-%m-%d %H:%M}"
    if control.progress() and not (last.failure and silence < _TO_RECOVER):
        return None
    if last.failure:
        return msg("The crawl failed at {time}: {cause}", time=moment, cause=from_json(last.failure))
    if last.was_killed and silence > _TO_RESTART:
        return msg("The crawl was killed at {time}, or its machine went down.", time=moment)
    return msg("No crawl has run since {time}.", time=moment) if silence > _LONGEST_REST else None
