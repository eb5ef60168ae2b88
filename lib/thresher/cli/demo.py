"""`thresher demo`."""

import shlex
import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from thresher import Workspace
from thresher.cli.text import say
from thresher.errors import ThresherError
from thresher.files import replace_file
from thresher.messages import msg
from thresher.translation import translate
from thresher.workspace import SETTINGS_FILE

if TYPE_CHECKING:
    from thresher.demo.server import SampleWeb

_MARKER = ".demo"  # holds the day from which the sample news is dated, and the sites' ports
_SETTINGS = {
    "fetch.delay": 0,
    "portal.public": True,
    "portal.name": "澜州港航信息网",
    "portal.description": "港口、航运与物流资讯（演示数据）",
}


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default="thresher-demo")
@click.option("--serve", "serves", is_flag=True, help="Go on to serve the console, the portal and the sample sites.")
@click.pass_context
def demo(context: click.Context, folder: Path, serves: bool) -> None:
    """Crawl a bundled sample web on loopback, search it, publish some of it, and write a briefing."""
    from thresher.cli.crawl import run_crawl
    from thresher.cli.demo_library import publish_samples
    from thresher.cli.search import search
    from thresher.cli.serve import serve
    from thresher.demo.server import sample_web

    is_again = (folder / SETTINGS_FILE).exists()
    if is_again and not (folder / _MARKER).exists():
        raise ThresherError("{folder} is a workspace of your own: give the demo another folder", folder=folder)
    ports, day = _noted(folder)
    with sample_web(ports, day) as web:
        _prepare(folder, web, is_again)
        replace_file(folder / _MARKER, " ".join(map(str, [day, *(urlsplit(it).port for it in web.seeds)])).encode())
        news = msg(
            "Crawling {n} sample sites for the topic {topic}, into {folder}",
            n=len(web.seeds),
            topic=web.topic,
            folder=folder,
        )
        say(news, err=True)
        run_crawl(folder, refresh=is_again)
    publish_samples(Workspace(folder))
    program = shlex.quote(sys.argv[0]) if sys.argv[0].endswith("thresher") else "thresher"
    place, briefing = shlex.quote(str(folder)), folder / "briefing.html"
    searching, serving = f"thresher search {place} {web.query} --limit 3", f"{program} serve {place}"

    click.echo(f"\n$ {searching}")
    context.invoke(search, folder=folder, words=(web.query,), limit=3)
    Workspace(folder).briefing(briefing, since=day)
    click.echo()
    say(msg("A briefing of what is new is in {path}", path=briefing))
    click.echo()
    if serves:
        context.invoke(serve, folder=folder)
    else:
        advice = msg(
            "For the editor's console and the readers' portal, run this and open the login link that it prints. "
            "It serves the sample sites too, so that the links to them open:"
        )
        click.echo(f"{translate(advice)}\n{serving}")


def sample_sites_of(folder: Path) -> AbstractContextManager[object]:
    """Serves the sample web, if this is the demo's workspace."""
    if not (folder / _MARKER).exists():
        return nullcontext()
    from thresher.demo.server import sample_web

    return sample_web(*_noted(folder))


def _noted(folder: Path) -> tuple[list[int], date]:
    with suppress(OSError, ValueError):
        day, *ports = (folder / _MARKER).read_text().split()
        return list(map(int, ports)), date.fromisoformat(day)
    return [], date.today()


def _prepare(folder: Path, web: "SampleWeb", is_again: bool) -> None:
    if is_again:
        replace_file(Workspace(folder).folder.seeds_file, "\n".join(web.seeds).encode())
    else:
        settings = _SETTINGS | {"fetch.networks": web.networks}
        made = Workspace.create(folder, topic=web.topic, seeds=web.seeds, settings=settings)
        replace_file(made.folder.templates_file, web.templates.read_bytes())
