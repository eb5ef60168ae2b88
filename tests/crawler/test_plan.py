import pytest

from thresher.crawler.generate.due import Due
from thresher.crawler.generate.plan import UrlCount, plan_round, round_size
from thresher.settings import Fetch, Focus, Settings
from thresher.tables.parquet import write_parts
from thresher.tables.rows import to_batch
from thresher.tables.schemas import SCHEMAS, Entry, Host, Status
from thresher.tables.store import Store

FAST = Fetch(delay=0)


def rounds_for(requests):
    sizes = []
    while sum(sizes) < requests:
        sizes.append(round_size(sum(sizes), FAST))
    return sizes


def test_rounds_start_small_and_grow_to_the_limit():
    assert rounds_for(100_000) == [200, 800, 4000, 20_000, 50_000, 50_000]


def test_nothing_is_planned_when_only_resting_sites_are_due():
    assert plan_round([UrlCount("a", 10, 5), UrlCount("b", None, 7)], {"a"}, 200, 2, FAST) is None


def test_a_small_round_is_one_task_that_also_owns_the_sites_with_nothing_due():
    plan = plan_round([UrlCount("a", 10, 900), UrlCount("b", 9, 900), UrlCount("c", None, 7)], {"d"}, 800, 8, FAST)
    assert (plan.budgets, plan.owners) == ([800], {"a": 0, "b": 0, "c": 0, "d": -1})


def test_a_large_round_shares_its_sites_and_requests_among_tasks():
    plan = plan_round([UrlCount(site, 10, 5000) for site in "abcd"], set(), 20_001, 2, FAST)
    assert (plan.budgets, sorted(plan.owners.values())) == ([10_001, 10_000], [0, 0, 1, 1])


def test_the_best_urls_are_handed_out_first():
    plan = plan_round([UrlCount("a", 40, 4000), UrlCount("a", 2, 9000), UrlCount("b", 30, 2000)], set(), 200, 2, FAST)
    assert {share.site: (share.level, share.fraction) for share in plan.shares} == {"a": (40, 1.0), "b": (30, 0.5)}


def test_a_giant_site_gets_no_more_than_politeness_can_use():
    plan = plan_round([UrlCount("giant", 40, 1_000_000), UrlCount("small", 2, 100)], set(), 200, 2, Fetch(delay=1))
    assert {share.site: share.fraction for share in plan.shares} == {"giant": 361 / 1_000_000, "small": 1.0}


def test_a_polite_round_has_only_the_tasks_that_its_hosts_can_keep_busy():
    def tasks(hosts):
        return len(plan_round([UrlCount(str(it), 40, 200) for it in range(hosts)], set(), 50_000, 8, Fetch()).budgets)

    assert [tasks(hosts) for hosts in (100, 400, 5000)] == [1, 3, 8]


@pytest.mark.parametrize(
    ("resting", "delay", "pool"),
    [("", 0, {"better", "revisit", "1", "2"}), ("12", 0, None), ("", 360, None)],
    ids=["enough", "its sites rest", "its sites may be asked too little"],
)
def test_a_large_frontier_is_drawn_from_its_best_and_oldest_links_unless_they_are_too_few(
    tmp_path, monkeypatch, resting, delay, pool
):
    monkeypatch.setattr("thresher.crawler.generate.plan._FEWEST_HANDED_OUT", 20)
    rows = [("better", 0.9, 9), ("revisit", 0.58, 9), ("worse", 0.1, 1)]
    rows += [(str(revision), 0.58, revision) for revision in range(1, 6) for _ in range(100)]
    entries = [Entry(n, "", site, priority=priority, revision=at) for n, (site, priority, at) in enumerate(rows)]
    entries[1].status = Status.FETCHED
    (store := Store(str(tmp_path))).create()
    store.commit("crawldb", write_parts(store.path, "crawldb", [to_batch(entries, SCHEMAS["crawldb"])]))
    store.upsert("hosts", [Host(site, resting_until=2.0) for site in resting])
    settings = Settings(fetch=Fetch(delay=delay), focus=Focus(min_priority=0))
    plan = Due(settings, 1.0, 1.0).plan(store, store.rows, lambda: 1, 10)
    sites = {row["site"] for row in store.rows(f"SELECT site FROM entries WHERE {plan.pool}")}
    assert sites == (pool or {entry.site for entry in entries})
