"""updatedb: bring the tables up to date with the rounds fetched, the editor's files and the models."""

import time
from collections.abc import Callable

from thresher.crawler.checkpoints import SETTLED_UNTIL
from thresher.messages import N_
from thresher.phases.apply_round import apply_round
from thresher.phases.attachments import judge_notices
from thresher.phases.duplicates import find_copies
from thresher.phases.first_seen import inherit_first_seen
from thresher.phases.housekeeping import compact_tables, merge_changes
from thresher.phases.job import Job
from thresher.phases.links import shorten_paths, update_links
from thresher.phases.removals import drop_replaced_files, drop_soft_404s, finish_moves
from thresher.phases.reprocess import read_wanted_pages_whole, rejudge_articles, reread_pages, review_links


def updatedb(job: Job) -> None:
    update_frontier(job)
    update_derived(job)


def update_frontier(job: Job) -> None:
    """All that the next round depends on."""
    job.progress.phase = N_("updating")
    apply_round(job.frames)
    finish_moves(job)
    reread_pages(job)
    review_links(job)
    shorten_paths(job)
    merge_changes(job.frames, only_if_many=True)


def update_derived(job: Job, rank: Callable[[Job], None] | None = None) -> None:
    """What only ranking, the index and readers depend on, so that a crawl does it once for many rounds."""

    def follow_links(job: Job) -> None:
        update_links(job.frames)
        if rank:
            rank(job)

    job.progress.phase = N_("updating")
    shorten_paths(job, to_unreachable=True)
    drop_soft_404s(job)  # after which nothing changes the pages that are ranked
    with job.beside(follow_links):
        update_articles(job)
        merge_changes(job.frames)
    follow_links(job)  # reading pages whole may have made a round
    compact_tables(job)


def update_articles(job: Job) -> None:
    """All that the index depends on, but for the ranks."""
    rejudge_articles(job)
    read_wanted_pages_whole(job)
    judge_notices(job)
    _settle_articles(job)


def finalize_crawldb(job: Job) -> None:
    """The least after which `crawldb` is current, and shows no article twice."""
    _settle_articles(job)
    merge_changes(job.frames)


def _settle_articles(job: Job) -> None:
    merge_changes(job.frames, only_if_many=True)
    drop_soft_404s(job)
    drop_replaced_files(job)
    inherit_first_seen(job)
    find_copies(job)
    job.checkpoints.note(SETTLED_UNTIL, time.time())
