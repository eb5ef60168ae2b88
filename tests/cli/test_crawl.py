"""The commands as a user runs them, on the sample web and on small servers."""

import json
import os
import re
import signal
import subprocess
import time

import psutil
import pytest

from tests.support.commands import BIN, exported, thresher, thresher_json
from tests.support.server import Server, stall
from tests.support.sites import article, listing
from tests.support.workspaces import discard, make_workspace


def test_the_on_topic_articles_are_exported_whole_and_found(sample, crawled_copy, crawled):
    truth = {it.url: it for it in sample.articles if it.on_topic}
    found = exported(crawled_copy)
    assert len(found.keys() ^ truth.keys()) <= 2
    assert all(
        found[url]["text"] == it.text and found[url]["pagerank"] >= 0.15 for url, it in truth.items() if url in found
    )
    assert not found.keys() & sample.reprints.keys()
    assert len(exported(crawled_copy, "--all")) >= len(sample.articles)
    first = next(iter(truth.values()))
    assert thresher_json("search", crawled, first.title)["hits"][0]["url"] == first.url


def test_status_accounts_for_every_url(sample, crawled):
    whole = thresher_json("status", crawled)
    assert {"status": "denied", "reason": "robots.txt", "urls": len(sample.seeds)} in whole["counts"]
    reprint, original = next(iter(sample.reprints.items()))
    assert f"copy of         {original}\nin the index    no" in thresher("status", crawled, "--url", reprint).stdout
    unseen = thresher_json("status", crawled, "--url", f"{sample.seeds[0]}logo.png")
    assert (unseen["status"], "regex-urlfilter.txt" in unseen["reason"]) == ("unknown", True)


def test_proposed_seeds_and_keywords_are_accepted_once(crawled_copy):
    for command, file in (("seeds", "seeds.txt"), ("keywords", "topic.txt")):
        proposed = thresher(command, crawled_copy, "--limit", 2, "--accept").stdout.splitlines()
        names = [line.split()[-1] for line in proposed]
        added = (crawled_copy / file).read_text(encoding="utf-8").splitlines()[-2:]
        assert [line.split()[0] for line in added] == names
        assert not set(names) & set(thresher(command, crawled_copy).stdout.split())


def test_a_crawl_can_start_from_examples_alone(sample, tmp_path):
    good = [it for it in sample.articles if it.on_topic][:10]
    (tmp_path / "good.jsonl").write_text(
        "".join(json.dumps({"title": it.title, "text": it.text}) + "\n" for it in good)
    )
    (tmp_path / "seeds.txt").write_text(sample.seeds[0])
    thresher("init", "work", "--examples", "good.jsonl", "--seeds", "seeds.txt", cwd=tmp_path)
    assert "码头" in (tmp_path / "work/topic.txt").read_text(encoding="utf-8")


@pytest.mark.integration
def test_a_crawl_survives_a_kill_and_a_signal_to_its_group_and_says_why_it_ends(tmp_path):
    def crawl_until_it_stalls():
        asked = server.paths.count("/stalls")
        process = subprocess.Popen(
            [BIN / "thresher", "crawl", workspace.root], stdout=subprocess.PIPE, text=True, start_new_session=True
        )
        while server.paths.count("/stalls") == asked:
            assert process.poll() is None
            time.sleep(0.1)
        return process

    with Server({"/": listing("/a"), "/a": article("a", "/stalls"), "/stalls": stall}) as server:
        workspace = make_workspace(tmp_path, [server.url()], {"fetch.timeout": 600})
        with crawl_until_it_stalls() as killed:
            assert "another crawl or phase" in thresher("crawl", workspace.root, check=False).stderr
            started = psutil.Process(killed.pid).children(recursive=True)
            spark = [it for it in started if "pyspark" in " ".join(it.as_dict(["cmdline"])["cmdline"] or ())]
            killed.kill()

        with crawl_until_it_stalls() as interrupted:
            os.killpg(interrupted.pid, signal.SIGTERM)
            assert "it was interrupted" in interrupted.communicate()[0]
        assert list(exported(workspace.root)) == [server.url("/a")]
        assert [it for it in spark if it.is_running() and it.status() != psutil.STATUS_ZOMBIE] == []

        server.routes["/stalls"] = article("b")
        said = thresher("crawl", workspace.root).stdout
        assert "Stopped because nothing more is due." in said
        assert re.findall(r"(\d+) on.topic", said) == ["2"]
        assert re.search(r"The next page is due at \d{4}-\d\d-\d\d \d\d:", said)
    assert server.paths.count("/a") == 2
    assert thresher_json("search", workspace.root, "港口")["total"] == 2
    discard(workspace)
