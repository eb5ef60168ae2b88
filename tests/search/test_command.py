import json
import unicodedata

import pytest
from click.testing import CliRunner

from tests.search.pages import PAGES, make_workspace
from tests.support.workspaces import discard
from thresher.cli.search import search
from thresher.search.local.node import Node


@pytest.fixture
def run(searcher, workspace):
    return lambda *arguments: CliRunner().invoke(search, [str(workspace.root), *arguments])


def test_results_are_listed(run):
    assert run("宁波港").output == (
        "1. 宁波港集装箱吞吐量创新高\n"
        "   http://a.test/port · 2024-07-10 · 港航日报 · also at 1 other address\n"
        "   上半年，宁波港集装箱吞吐量增长8.4%，达到1916万TEU。 铁矿石和煤炭运量持平\n"
        "\n"
        "1 result\n"
    )


def test_json_has_the_total_and_the_hits(run):
    results = json.loads(run("吞吐量", "--limit", "1", "--json").output)
    (hit,) = results["hits"]
    assert results["total"] == 2 and {"url", "title", "snippet", "score"} <= set(hit)


@pytest.mark.parametrize("query", [["-集装箱 吞吐量"], ["吞吐量", "-集装箱"], ["-the -teu 吞吐量"]])
def test_an_exclusion_is_not_taken_for_an_option(run, query):
    assert [hit["url"] for hit in json.loads(run(*query, "--json").output)["hits"]] == [PAGES["coal"].url]


def test_a_mistyped_option_is_not_taken_for_a_query(run):
    assert run("吞吐量", "--jsno").exit_code == 2


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_page_cannot_steer_the_terminal(run, options):
    output = run("标记", *options).output
    assert "标记" in output
    assert {character for character in output if unicodedata.category(character) in ("Cc", "Cf")} == {"\n"}


def test_a_search_before_any_crawl_starts_no_node(tmp_path):
    workspace = make_workspace(tmp_path)
    error = CliRunner().invoke(search, [str(tmp_path), "港口"]).exception
    assert f"run `thresher crawl {tmp_path}`" in str(error)
    assert not Node(workspace).has_run
    discard(workspace)


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        (["宁波港", "--since", "2023-11-01"], "1 result"),
        (["宁波港", "--since", "24h"], "0 results"),
        (["meitan"], "2 results\nsearched for 煤炭; --strict searches for what you typed"),
        (["meitan", "--strict"], "0 results"),
        (["冷链物流", "量子纠缠"], "1 result; none matches well"),
        (["GB/T 23331-2012"], "no article has GB/T 23331-2012; other editions: GB/T 23331-2020"),
    ],
)
def test_the_last_lines_say_what_was_found(run, arguments, ending):
    assert run(*arguments).output.endswith(ending + "\n")
