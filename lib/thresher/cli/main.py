"""The entry point: finds a command, runs it, and turns a failure into one line."""

import gettext
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from thresher.errors import ThresherError, explain
from thresher.messages import msg
from thresher.translation import ENGLISH, locale_language, translate

# A command's name, and the module of `thresher.cli` that holds it.
COMMANDS = {
    "setup": "install",
    "doctor": "doctor",
    "where": "install",
    "demo": "demo",
    "settings": "settings",
    "schema": "schema",
    "init": "init",
    "crawl": "crawl",
    "inject": "phases",
    "generate-fetch": "phases",
    "updatedb": "phases",
    "pagerank": "phases",
    "index": "phases",
    "status": "status",
    "search": "search",
    "serve": "serve",
    "users": "users",
    "move-library": "library",
    "export": "export",
    "briefing": "briefing",
    "deliver": "deliver",
    "watch": "deliver",
    "seeds": "steer",
    "sites": "steer",
    "keywords": "steer",
    "extract": "extract",
    "judge": "judge",
    "classify": "classify",
    "dashboards": "dashboards",
    "backup": "backup",
    "restore": "backup",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"thresher.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return _translated(command)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="thresher")
def thresher() -> None:
    """A focused crawler and search engine for one industry. Start with `thresher demo`."""


def main(arguments: list[str] | None = None) -> None:
    try:
        with _click_translated():
            _translated(thresher)(arguments, prog_name="thresher")
    except (ThresherError, OSError) as error:
        sys.exit(translate(msg("thresher: {error}", error=explain(error))))


def _translated(command: click.Command) -> click.Command:
    if locale_language() is not ENGLISH:
        command.help = translate(msg(inspect.cleandoc(command.help or "")))
        command.short_help = command.help.partition("。")[0]  # Click would look for blanks and a full stop
        for option in command.params:
            if isinstance(option, click.Option):
                option.help = translate(msg(option.help or ""))
                if isinstance(option.type, click.Path):  # the help names these as they are in English
                    option.metavar = option.metavar or ("PATH" if option.type.dir_okay else "FILE")
    return command


@contextmanager
def _click_translated() -> Iterator[None]:
    """Click asks `gettext` for its own words, and that reads only compiled files."""
    if (language := locale_language()) is ENGLISH:
        yield
        return
    with TemporaryDirectory(prefix="thresher-") as folder:
        compiled = Path(folder, language.code, "LC_MESSAGES", f"{gettext.textdomain()}.mo")
        compiled.parent.mkdir(parents=True)
        compiled.write_bytes(language.compiled)
        gettext.bindtextdomain(gettext.textdomain(), folder)
        yield
