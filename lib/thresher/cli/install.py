"""`thresher setup` and `thresher where`."""

import click

from thresher.shipped import CONF, JOBS


@click.command()
def setup() -> None:
    """Download the jars and OpenSearch, once for each user."""
    from thresher.search.install import install_opensearch
    from thresher.tables.jars import install_jars

    click.echo("Getting the Delta and GraphFrames jars…", err=True)
    install_jars(again=True)  # Ivy's cache, which spark-submit reads, may have been emptied since
    click.echo("Getting OpenSearch…", err=True)
    install_opensearch()
    click.echo("Thresher is ready. Try: thresher demo")


@click.command()
@click.argument("what", type=click.Choice(["jobs", "conf"]), required=False)
def where(what: str | None) -> None:
    """Say where the installed jobs and configuration are."""
    folders = {"jobs": JOBS, "conf": CONF}
    click.echo(folders[what] if what else "\n".join(f"{name}: {folder}" for name, folder in folders.items()))


def install_missing(with_opensearch: bool) -> None:
    from thresher.search.install import install_opensearch, installed_opensearch
    from thresher.tables.jars import install_jars, jar_folder

    if not jar_folder().exists():
        click.echo("Getting the Delta and GraphFrames jars (once)…", err=True)
        install_jars()
    if with_opensearch and not installed_opensearch():
        click.echo("Getting OpenSearch (once)…", err=True)
        install_opensearch()
