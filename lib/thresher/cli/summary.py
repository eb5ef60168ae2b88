"""What a crawl says when it ends: what it did, and why it stopped."""

import time

from thresher import CrawlResult, Workspace
from thresher.cli.status import silent_seed_lines, trouble_row
from thresher.cli.text import stored, table, when
from thresher.crawler.generate.due import next_due
from thresher.messages import msg
from thresher.phases.crawl import End
from thresher.reports.overview import count_articles, count_urls, list_hosts
from thresher.reports.silent_seeds import silent_seeds
from thresher.tables.schemas import Status
from thresher.tables.store import Store
from thresher.translation import translate

_WHY = {
    End.NOTHING_DUE: msg("nothing more is due"),
    End.PAGE_LIMIT: msg("it reached --max-pages"),
    End.ROUND_LIMIT: msg("it reached --rounds"),
    End.NOTHING_ON_TOPIC: msg("it finds nothing on topic"),
    End.STOPPED: msg("it was asked to"),
    End.INTERRUPTED: msg("it was interrupted. What it fetched is kept, and `crawl --rounds 0` would index it"),
}
_LISTED = 5


def summarize(workspace: Workspace, result: CrawlResult) -> str:
    store, settings, counts, end = workspace.store, workspace.folder.settings, result.counts, result.end
    articles, on_topic, _ = count_articles(store)
    lines: list[str] = [
        msg(
            "Requested {requests:,} pages from {hosts:,} hosts in {seconds:.0f} s: {fetched:,} read, "
            "{not_modified:,} unchanged, {failed:,} failed.",
            requests=counts.requests,
            hosts=counts.hosts,
            seconds=result.seconds,
            fetched=counts.fetched,
            not_modified=counts.not_modified,
            failed=counts.failed,
        ),
        msg(
            "The workspace holds {on_topic:,} on-topic articles, and {others:,} off the topic.",
            on_topic=on_topic,
            others=articles - on_topic,
        ),
        msg("Stopped because {why}.", why=_WHY[end]),
    ]
    if left := [it for it in count_urls(store, settings) if it.status != Status.FETCHED]:
        most = sorted(left, key=lambda count: -count.urls)[: 2 * _LISTED]
        lines += [msg("Not fetched:"), table((it.urls, stored(it.status), stored(it.reason)) for it in most)]
    if troubled := [trouble_row(host) for host in list_hosts(store) if host.trouble]:
        lines += [msg("Hosts in trouble ({count:,}):", count=len(troubled)), table(troubled[:_LISTED])]
    lines += silent_seed_lines(silent_seeds(store, settings))
    if end is End.NOTHING_DUE and (due := next_due(store.rows, settings, revisits=True)):
        lines.append(
            msg("The next page is due at {time}; --refresh asks for all now.", time=when(max(due, time.time())))
        )
    if articles and not on_topic:
        lines += [
            msg("Nothing is on topic: check the keywords and seeds. These pages scored best:"),
            _best_pages(store),
        ]
    return "\n".join(map(translate, lines))


def _best_pages(store: Store) -> str:
    rows = store.rows(f"SELECT score, url, title FROM pages WHERE kind = 'article' ORDER BY score DESC LIMIT {_LISTED}")
    return table((f"{row['score']:.3f}", row["url"], row["title"]) for row in rows)
