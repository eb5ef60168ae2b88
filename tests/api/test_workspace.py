"""The Python API, as a program uses it."""

import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import thresher
from tests.library.stored import stored_workspace
from tests.support.server import Server, stall
from tests.support.sites import TOPIC, article, listing, text_of
from tests.support.workspaces import discard, make_workspace
from thresher import ThresherError, Workspace

URL = "http://port.example/1.html"
MANUAL = Path(__file__).parents[2] / "docs/python.md"

# One Spark session, started on the thread that the first argument names, serves two workspaces.
PROGRAM = """
import json, os, signal, sys, threading
from concurrent.futures import ThreadPoolExecutor
import thresher

def handlers():
    return [signal.getsignal(it) for it in (signal.SIGINT, signal.SIGTERM)]

before, phases = handlers(), set()
first, second = (thresher.Workspace(it, on_progress=lambda news: phases.add(news.phase)) for it in sys.argv[1:])
with ThreadPoolExecutor() as threads:
    seeds = list(threads.map(thresher.Workspace.inject, [first, second]))
requested = first.generate_fetch(1).counts.requests
waits = first.generate_fetch() is None
rounds = [first.updatedb(), first.pagerank()]
json.dump([seeds, requested, waits, rounds, second.status().urls, handlers() == before, bool(phases)], sys.stdout)
"""
INTERRUPTED = """
import os, signal, sys, threading, time
import thresher

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts without it
ports = thresher.Workspace(sys.argv[1])
ports.inject()
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
threading.Thread(target=lambda: input() and os.kill(os.getpid(), signal.SIGINT)).start()
try:
    ports.generate_fetch()
except KeyboardInterrupt:
    from pyspark.sql import SparkSession
    while SparkSession.active().sparkContext.statusTracker().getActiveJobsIds():
        time.sleep(0.1)
    print(ports.status().running, ports.inject())
"""


def python(program, *arguments, **options):
    result = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.fixture
def stored(tmp_path):
    pages = {URL: {"title": "港口", "text": "上", "raw": b"1"}, f"{URL}?2": {"text": "鱼丸", "relevant": False}}
    return Workspace(stored_workspace(tmp_path, pages).root)


def test_importing_loads_no_library():
    added = "import sys; before = set(sys.modules); import thresher; {}; print(*set(sys.modules) - before)"
    for use in ("pass", "thresher.Workspace"):
        assert {name.partition(".")[0] for name in python(added.format(use)).split()} - sys.stdlib_module_names == {
            "thresher"
        }


def test_every_public_name_exists():
    assert [getattr(thresher, name).__name__ for name in thresher.__all__] == thresher.__all__
    assert not hasattr(thresher, "Worksapce")


def test_extract_takes_text_or_bytes_with_or_without_an_address():
    html = article("a")
    assert thresher.extract(html).text == thresher.extract(html.encode(), URL).text == text_of("a")


def test_a_workspace_extracts_with_its_templates_as_they_are_now(stored):
    html = article("a").replace("</body>", "<address>闸口办</address></body>")
    assert stored.extract(html, URL).fields == {}
    stored.folder.templates_file.write_text("[port]\nurl = 'port'\nbody = '.content'\nfields.office = 'address'")
    assert stored.extract(html, URL).fields == {"office": "闸口办"}


def test_settings_are_stored_by_create_and_otherwise_hold_for_one_object(tmp_path):
    (topic := tmp_path / "words.txt").write_text(TOPIC, encoding="utf-8")
    ports = Workspace.create(str(tmp_path / "ports"), topic=topic, seeds=[URL], settings={"fetch.delay": 3})
    assert Workspace(ports.folder.root, {"fetch.delay": 5}).folder.settings.fetch.delay == 5
    assert (ports.folder.settings.fetch.delay, ports.folder.seeds_file.read_text()) == (3, f"{URL}\n")
    ports.folder.settings_file.write_text("[fetch]\ndelay = 4")
    assert ports.folder.settings.fetch.delay == 4


def test_articles_come_as_objects_rows_and_files(stored, tmp_path):
    assert [(it.url, it.title) for it in stored.articles()] == [(URL, "港口")]
    assert len(list(stored.articles(off_topic_too=True))) == 2
    assert list(stored.sql("select url from articles where relevant")) == [{"url": URL}]
    assert stored.export(stream := io.BytesIO(), "jsonl") == stored.export(tmp_path / "out.jsonl") == 1
    assert stream.getvalue() == (tmp_path / "out.jsonl").read_bytes()
    stored.export(stream := io.BytesIO(), "warc.gz")
    assert stream.getvalue().startswith(b"\x1f\x8b")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda it: Workspace(it.folder.root / "none"), "is not a workspace"),
        (lambda it: Workspace(it.folder.root, {"fetch.dealy": 1}), "did you mean fetch.delay"),
        (lambda it: Workspace.create(it.folder.root, seeds=[URL]), "already a workspace"),
        (lambda it: it.crawl(max_pages=-1), "max_pages must be a whole number from 0, not -1"),
        (lambda it: it.crawl(rounds="2"), "rounds must be a whole number"),
        (lambda it: it.search("港口"), "nothing is indexed yet"),
        (lambda it: it.search("港口", limit=-1), "the limit must be"),
        (lambda it: it.history("ftp://port.example/"), "not an http or https URL"),
        (lambda it: list(it.sql("select nothing from articles")), "the query failed: .*nothing"),
        (lambda it: it.export(io.BytesIO()), "one of jsonl"),
        (lambda it: it.export(it.folder.settings_file / "out.csv"), "cannot write"),
    ],
)
def test_what_a_user_can_mend_is_a_thresher_error(stored, call, cause):
    with pytest.raises(ThresherError, match=cause):
        call(stored)


@pytest.mark.integration
def test_phases_run_from_any_thread_for_two_workspaces_and_print_nothing(tmp_path, server):
    server.routes["/"] = listing("/a", "/b")
    folders = []
    for name, seeds in {"first": [server.url()], "second": [server.url("/a"), server.url("/b")]}.items():
        (tmp_path / name).mkdir()
        folders.append(make_workspace(tmp_path / name, seeds).root)
    assert json.loads(python(PROGRAM, *folders)) == [[1, 2], 1, True, [1, 1], 2, True, True]


def test_ctrl_c_ends_the_tasks_and_leaves_the_workspace_usable(tmp_path):
    def interrupt(request):
        print("now", file=program.stdin, flush=True)
        return stall(request)

    with Server({"/": interrupt}) as server:
        folder = make_workspace(tmp_path, [server.url()], {"fetch.timeout": 3600, "fetch.round_seconds": 3600})
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", INTERRUPTED, folder.root], **pipes) as program:
            assert program.stdout.read() == "None 1\n"


def test_the_manuals_program_runs_as_written(tmp_path, server):
    server.routes |= {"/": listing("/a"), "/a": article("a")}
    program = "\n".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL))
    (tmp_path / "keywords.txt").write_text(TOPIC, encoding="utf-8")
    (tmp_path / "seeds.txt").write_text(server.url())
    (tmp_path / "saved.html").write_text(article("saved"), encoding="utf-8")
    try:
        printed = python(program, cwd=tmp_path).splitlines()
    finally:
        discard(Workspace(tmp_path / "ports").folder)
    assert printed == [
        "港口动态第saved篇 2025-03-04",
        "2 NOTHING_DUE",
        "1",
        f"{server.url('/a')} 港口动态第a篇",
        "127.0.0.1 1",
    ]
    assert (tmp_path / "ports.xlsx").exists()
