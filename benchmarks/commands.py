"""Time every other command on a copy of a workspace that `benchmarks.speed --keep` left."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.measure import THRESHER, measure
from benchmarks.testweb import testweb
from thresher.config import write_settings
from thresher.page.html.charset import decode
from thresher.search.connection import connect
from thresher.search.local.node import stop_node
from thresher.shipped import CONF, JOBS
from thresher.tables.store import Store
from thresher.workspace import WorkspaceFolder

_MOST_ROWS = 20_000
_SUBMIT = [THRESHER.with_name("spark-submit"), "--properties-file", CONF / "spark-defaults.conf"]
Steps = Iterator[tuple[str, list[object]]]


@click.command(help=__doc__)
@click.argument("kept", type=click.Path(exists=True, path_type=Path))
@click.option("--articles", default=20_000, show_default=True, help="Of the web that it crawled.")
@click.option("--shared", type=Path, default="../shared", show_default=True)
def main(kept: Path, articles: int, shared: Path) -> None:
    with TemporaryDirectory() as scratch, testweb(shared, Path(scratch, "web"), articles, port=8470):
        Path(scratch).chmod(0o755)
        workspace = WorkspaceFolder.open(shutil.copytree(kept, Path(scratch, "crawl")))
        with connect(workspace) as connection:
            click.echo(f"The node is up at {connection.address.url}", err=True)
            for steps in (_reading, _on_files, _writing):
                for name, command in steps(workspace, Path(scratch)):
                    cost = measure(*command)
                    click.echo(f"| {name} | {cost.seconds:.2f} s | {cost.gigabytes:.2f} GB |")
        stop_node(workspace)


def _reading(workspace: WorkspaceFolder, scratch: Path) -> Steps:
    folder, files = workspace.root, ["--topic", workspace.topic_file, "--seeds", workspace.seeds_file]
    yield "--help", [THRESHER, "--help"]
    yield "init", [THRESHER, "init", scratch / "new", *files]
    yield "status", [THRESHER, "status", folder]
    yield "search", [THRESHER, "search", folder, "铁路运输"]
    for kind in ("jsonl", "csv", "xlsx", "warc"):
        yield f"export {kind}", [THRESHER, "export", folder, "--format", kind, "--output", scratch / f"out.{kind}"]


def _on_files(workspace: WorkspaceFolder, scratch: Path) -> Steps:
    """On the workspace's own articles."""
    columns, count = "url AS id, url, title, text, relevant, raw, content_type", 0
    pages, texts = scratch / "pages.jsonl", scratch / "texts.jsonl"
    with pages.open("w") as page_file, texts.open("w") as text_file:
        query = f"SELECT {columns} FROM pages WHERE kind = 'article' LIMIT {_MOST_ROWS}"
        for row in Store(workspace.tables_path).rows(query):
            html = decode(row.pop("raw"), row.pop("content_type"))[0]
            print(json.dumps({"id": row["id"], "url": row["url"], "html": html}), file=page_file)
            print(json.dumps(row | {"label": "on" if row["relevant"] else "off"}), file=text_file)
            count += 1
    yield f"extract, {count:,} rows", [THRESHER, "extract", "--jsonl", pages]
    yield "judge", [THRESHER, "judge", "--topic", workspace.topic_file, "--jsonl", texts]
    yield "classify", [THRESHER, "classify", "--examples", texts, "--jsonl", texts]


def _writing(workspace: WorkspaceFolder, _scratch: Path) -> Steps:
    folder = workspace.root
    with workspace.seeds_file.open("a") as seeds:
        seeds.write(f"\n{workspace.seeds_file.read_text().split()[0]}?again\n")
    for job in ("inject", "generate_fetch", "updatedb", "pagerank", "index"):
        limit = ["--max-pages", 500] if job == "generate_fetch" else []
        yield f"spark-submit {job}", [*_SUBMIT, JOBS / f"{job}.py", folder, *limit]
    yield "index --rebuild", [THRESHER, "index", folder, "--rebuild"]
    write_settings(folder / "thresher.toml", {"topic.threshold": 0.6})
    yield "judging again", [THRESHER, "updatedb", folder]
    workspace.templates_file.write_text('[any]\nurl = "."\nbody = "main"\n')
    yield "extracting all again", [THRESHER, "updatedb", folder]


if __name__ == "__main__":
    main()
