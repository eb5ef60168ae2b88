import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from threading import Event

import pytest

from tests.search.pages import names, page
from tests.support.server import Reply, Server, in_turn
from thresher.errors import ThresherError
from thresher.search.address import Address
from thresher.search.alias import Alias
from thresher.search.index import Target
from thresher.search.mapping import SEARCHED_CHARACTERS, index_meta, page_source, pages_definition
from thresher.search.query import NoIndexError, Query
from thresher.topic.segmenter import Segmenter
from thresher.web.urls import url_id


def physical_indexes(index):
    with index.address.session() as client:
        return Alias(index.alias).indexes(client)


def test_an_update_adds_replaces_and_deletes(index, index_searcher):
    first, second = page("first", "甲", "码头", stamp=-(2**63)), page("second", "乙", "码头", stamp=2**63 - 2)
    stamps = {url_id(it.url): it.stamp for it in (first, second)}
    assert not index.holds(first.url)
    with pytest.raises(NoIndexError):
        index_searcher.search(Query("码头"))
    with index.updating() as target:
        assert pickle.loads(pickle.dumps(target)).put([first, second]) == 2
    with index.updating() as target:
        assert dict(target.stamps([*stamps, 404])) == stamps
        assert list(target.stamps([404])) == []
        assert target.put([replace(second, text="泊位")]) == 1
        assert target.delete([url_id(first.url), 404]) == 1
    assert (names(index_searcher, "码头"), names(index_searcher, "泊位")) == ([], ["second"])
    assert (index.holds(first.url), index.holds(second.url)) == (False, True)


def test_stamps_go_past_one_window_of_results(index):
    pages = [page(str(number), stamp=number) for number in range(10_001)]
    with index.updating(shards=2) as target:
        target.put(pages)
    assert sorted(stamp for _, stamp in target.stamps(url_id(it.url) for it in pages)) == list(range(10_001))
    with index.address.session() as client:
        assert client.count(index=index.alias)["_shards"]["total"] == 2


def test_odd_pages_are_indexed(index, index_searcher):
    vast = page("vast", "题" * 40_000, "a" * 40_000 + "文。" * SEARCHED_CHARACTERS, author="名" * 40_000)
    with index.updating() as target:
        assert target.put([vast, page("bare", None, "", date="2024-13-45")]) == 2
    assert set(names(index_searcher)) == {"vast", "bare"}


def test_the_synced_state_is_that_of_the_last_complete_update_with_the_same_words(index):
    assert index.synced() is None
    with index.updating() as target:
        target.mark_synced("one")
    assert index.synced() == "one"
    assert replace(index, segmenter=Segmenter(["岸电桩"])).synced() is None
    with pytest.raises(KeyboardInterrupt), index.updating():
        raise KeyboardInterrupt
    assert index.synced() == "one"


def test_a_failed_rebuild_changes_nothing_and_is_cleared_away(index, index_searcher):
    neighbour = replace(index, alias=f"{index.alias}-pages")
    for each in (index, neighbour):
        with each.updating() as target:
            target.put([page("old")])
            target.mark_synced("old")
    with pytest.raises(KeyboardInterrupt), index.updating(rebuild=True) as target:
        target.put([page("new")])
        raise KeyboardInterrupt
    assert (names(index_searcher), index.synced(), len(physical_indexes(index))) == (["old"], "old", 2)
    with index.updating():
        pass
    assert (len(physical_indexes(index)), neighbour.synced()) == (1, "old")


def test_search_keeps_answering_through_rebuilds(index, index_searcher):
    def rebuild():
        with index.updating(rebuild=True) as target:
            target.put([page("only", "码头")])

    def search_until_done():
        totals = set()
        while not done.is_set():
            totals.add(index_searcher.search(Query("码头")).total)
        return totals

    rebuild()
    done = Event()
    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(search_until_done) for _ in range(3)]
        try:
            for _ in range(3):
                rebuild()
        finally:
            done.set()
    assert [client.result() for client in clients] == [{1}] * 3


def test_a_query_is_cut_with_the_words_of_the_index_that_answers(index, index_searcher):
    pages = [page("whole", "甲", "绿色港口建设"), page("apart", "乙", "港口要绿色")]
    for words, expected in (([], {"whole", "apart"}), (["绿色港口"], {"whole"})):
        with replace(index, segmenter=Segmenter(words)).updating() as target:
            target.put(pages)
        assert set(names(index_searcher, "绿色港口")) == expected


def test_a_document_that_is_refused_in_a_reply_of_200_is_reported(index):
    with index.updating() as target, pytest.raises(ThresherError, match="refused 1 of 2 documents: mapper_parsing"):
        target.put([page("good"), page("bad", stamp=2**70)])


def test_documents_that_were_told_to_wait_are_sent_again():
    def items(*statuses):
        body = json.dumps({"items": [{"index": {"status": status}} for status in statuses]})
        return Reply(body, headers={"Content-Type": "application/json"})

    with Server(default=in_turn(Reply("busy", 429), items(201, 429), items(201))) as server:
        assert Target(Address(server.origin), "pages", Segmenter()).put([page("first"), page("second")]) == 2
    assert [(b"/first" in sent.body, b"/second" in sent.body) for sent in server.requests][-1] == (False, True)


def test_an_index_of_someone_elses_is_left_alone(index):
    with index.address.session() as client:
        client.indices.create(index=index.alias)
    with pytest.raises(ThresherError, match="not Thresher's"), index.updating(rebuild=True):
        pass


@pytest.mark.parametrize("name", ["", "*", "_all", "a,b", "Ports", "a.rounds"])
def test_an_alias_cannot_name_other_indexes(name):
    with pytest.raises(ThresherError, match=r"search\.index must be"):
        Alias(name)


def test_an_index_of_format_1_answers_until_an_update_replaces_it(index, index_searcher):
    """Format 1 lacked these fields, and kept numbers only without their punctuation."""
    added = {"attached", "source_key", "tags", "fields", "numbers", "first_seen"}
    pages = [
        page(it, "标准", f"执行{it}。", source="新华社", standard_numbers=[it]) for it in ("HJ 2.1-2016", "HJ 21-2016")
    ]
    definition, name = pages_definition(index.segmenter), Alias(index.alias).new_index()
    kept = {field: it for field, it in definition["mappings"]["properties"].items() if field not in added}
    definition["mappings"] |= {
        "properties": kept,
        "_meta": index_meta(index.segmenter) | {"format": 1, "synced": "old"},
    }
    with index.address.session() as client:
        client.indices.create(index=name, body=definition | {"aliases": {index.alias: {}}})
        for source in (page_source(it, index.segmenter) for it in pages):
            client.index(index=name, id=source["id"], body={field: source[field] for field in kept}, refresh=True)
    since = datetime(2023, 1, 1, tzinfo=UTC)
    assert names(index_searcher, "HJ 2.1-2016 source:新华", since=since, facets=True) == ["HJ 2.1-2016"]
    assert index_searcher.search(Query("biaozhun")).total == 2
    assert index_searcher.search(Query("HJ 2.1-2011")).missing_numbers == [("HJ 2.1-2011", [])]
    assert index.synced() is None
    with index.updating() as target:
        target.put(pages)
    assert target.name != name
    assert index_searcher.search(Query("HJ 2.1-2011")).missing_numbers == [("HJ 2.1-2011", ["HJ 2.1-2016"])]
