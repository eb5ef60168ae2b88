"""`thresher serve`."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import click

from thresher.cli import options
from thresher.cli.demo import sample_sites_of
from thresher.cli.text import say
from thresher.files import make_private, replace_file
from thresher.messages import joined, msg
from thresher.workspace import WorkspaceFolder


@click.command()
@options.folder
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="The address to listen on.")
@click.option("--crawl", is_flag=True, help="Also keep a crawl running, and start it again if it fails.")
def serve(folder: Path, port: int, host: str, crawl: bool) -> None:
    """Serve the console and the JSON API.

    It prints a link that logs you in. On any address but loopback it needs accounts instead, or a password in the
    environment variable THRESHER_PASSWORD.
    """
    from thresher.api.jobs import install_missing
    from thresher.console.access import PASSWORD_VARIABLE, Access
    from thresher.console.server import address_of, console_server, listen

    workspace = WorkspaceFolder.open(folder)
    access = Access(host, os.environ.pop(PASSWORD_VARIABLE, ""), workspace.settings.console.hosts)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that both end it tidily
    with suppress(KeyboardInterrupt), listen(host, port) as listener, sample_sites_of(folder):
        install_missing(workspace, lambda news: say(news, err=True))
        with console_server(workspace, access, crawl) as server:
            address = address_of(listener)
            lines = [msg("The console is at {address}  (Ctrl-C stops it)", address=address)]
            if access.token:
                replace_file(workspace.token_file, access.token.encode(), private=True)
                make_private(Path("/dev/stdout"))  # it may be a log
                lines.append(msg("To log in and edit, open {link}", link=f"{address}login?token={access.token}"))
            say(joined("\n", lines))
            server.run([listener])
