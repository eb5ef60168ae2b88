import pytest
from sqlalchemy import update

from tests.library.stored import store_pages
from thresher.library.content import Content
from thresher.library.reviews import Review, Reviews
from thresher.library.schema import ARTICLES, SYNC
from thresher.library.sync import Sync
from thresher.tables.articles import current_articles
from thresher.tables.schemas import SCHEMAS

A, B = "http://port.example/a", "http://port.example/b"


@pytest.fixture
def after_round(database, tmp_path, monkeypatch):
    """Gives how many articles were compared, and which are flagged. A and B are published."""
    store = store_pages(tmp_path / "tables", {A: {"text": "甲"}, B: {"text": "乙"}})
    reviews, sync, compared, flag = Reviews(database), Sync(database, store.path), [], Reviews.flag_changes
    reviews.save(Review.untouched(it.url, Content.of(it)).decide("published") for it in current_articles(store))
    monkeypatch.setattr(Reviews, "flag_changes", lambda self, pages: (compared.extend(pages), flag(self, pages)))

    def follow(**changes):
        compared.clear()
        sync.articles(store_pages(store.path, {A: {"text": "甲"} | changes, B: {"text": "乙"}}).state(*SCHEMAS))
        return len(compared), [url for url, it in reviews.at([A, B]).items() if it.original_changed]

    assert follow() == (2, [])
    return follow


def test_a_round_compares_only_the_pages_that_it_changed(after_round):
    assert after_round(score=0.5) == (0, [])
    assert after_round(text="丙") == (1, [A])
    assert after_round() == (1, [])


def test_a_restored_library_is_compared_in_full(database, after_round):
    after_round(text="丙")
    with database.writing() as connection:
        connection.execute(update(ARTICLES).values(original_changed=False, updated_at=ARTICLES.c.updated_at))
        connection.execute(update(SYNC).values(tables_state="earlier"))
    assert after_round(text="丙") == (2, [A])
