"""The tutorial's files and commands as written, with a server on loopback in place of its sites."""

import re
import shlex
import subprocess
from pathlib import Path

import docx
import requests
from openpyxl import load_workbook

from tests.support.commands import BIN, thresher
from tests.support.sites import article, listing
from tests.support.workspaces import discard
from thresher import Workspace

DOCS = Path(__file__).parents[1] / "docs"
ENGLISH, CHINESE = ((DOCS / name).read_text(encoding="utf-8") for name in ("tutorial.md", "tutorial.zh.md"))
TITLE = "港口动态第1篇"


def blocks(page, kind=r"\w*"):
    return re.findall(rf"(?s)```{kind}\n(.*?)```", page)


def test_both_languages_have_the_same_files_and_commands():
    assert blocks(CHINESE) == blocks(ENGLISH) != []


def test_the_tutorial_runs_as_written(tmp_path, server):
    server.routes |= {"/": listing("/news/"), "/news/": listing("/news/1.html"), "/news/1.html": article("1")}
    page = re.sub(r"https?://[^/\s]+/", server.url(), ENGLISH)
    for name, content in zip(("topic.txt", "seeds.txt"), blocks(page, "text"), strict=True):
        (tmp_path / name).write_text(content, encoding="utf-8")
    *commands, serve = (
        shlex.split(line.removeprefix("thresher ")) for line in "".join(blocks(page, "sh")).splitlines()
    )

    try:
        printed = (thresher(*command, cwd=tmp_path).stdout for command in commands)
        _init, crawl, search, status, _export, _briefing, history, keywords, sites = printed
        queue = review_page(serve, tmp_path)
    finally:
        discard(Workspace(tmp_path / "ports").folder)

    assert "nothing more is due" in crawl
    assert all("you@example.com" in request.headers["User-Agent"] for request in server.requests)
    assert search.startswith(f"1. {TITLE}")
    assert status.startswith("1 on-topic article")
    assert [row[1] for row in load_workbook(tmp_path / "ports.xlsx").active.values] == ["title", TITLE]
    assert TITLE in [it.text for it in docx.Document(tmp_path / "briefing.docx").paragraphs]
    assert re.search("in the index +yes", history)
    assert keywords.strip()
    assert sites.split() == ["spam.example.net", "never"]
    assert TITLE in queue


def review_page(serve, folder):
    """Log in by the link that the command prints. It gets a free port, since the usual one may be taken."""
    command = [BIN / "thresher", *serve, "--port=0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as console:
        try:
            link = next(found for line in console.stdout if (found := re.search(r"(http\S+/)login\?\S+", line)))
            with requests.Session() as browser:
                browser.get(link[0]).raise_for_status()
                return browser.get(f"{link[1]}review").text
        finally:
            console.terminate()
