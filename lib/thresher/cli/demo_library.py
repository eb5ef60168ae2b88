"""An editor's first decisions, so that the demo's portal has something to show."""

from thresher import Workspace
from thresher.library.content import Content
from thresher.library.database import Database
from thresher.library.records import RecordFilter, Records
from thresher.library.reviews import Review, ReviewFilter, Reviews
from thresher.library.sync import Sync
from thresher.tables.schemas import SCHEMAS

_LEFT_TO_DECIDE, _PUBLISHED = 8, 14  # the latest articles, and those before them


def publish_samples(workspace: Workspace) -> None:
    """The standards, some earlier articles, and the company directory. A library that is in use is left alone."""
    with Database(workspace.folder.library_url) as database:
        if (reviews := Reviews(database)).count(ReviewFilter()):
            return
        articles = sorted(workspace.articles(), key=lambda it: it.date or "", reverse=True)
        others = [it for it in articles if not it.fields][_LEFT_TO_DECIDE:][:_PUBLISHED]
        chosen = [*others, *(it for it in articles if it.fields)]
        reviews.save(Review.untouched(it.url, Content.of(it)).decide("published") for it in chosen)

        Sync(database, workspace.store.path).records(workspace.store.state(*SCHEMAS))
        records = Records(database)
        if companies := {it.id: None for it in records.listed(RecordFilter(kind="company"))}:
            records.decide(companies, "published")
