"""The library's articles and records as a table: for programs or, given their language, for people."""

from thresher.exports.people import articles_for_people, records_for_people
from thresher.exports.tables import Table, library_records, published_articles
from thresher.library.records import RecordFilter, Records
from thresher.library.reviews import ReviewFilter, Reviews
from thresher.translation import Language


def article_table(reviews: Reviews, selection: ReviewFilter, language: Language | None) -> Table:
    table = published_articles(reviews.listed(selection))
    return articles_for_people(table, language) if language else table


def record_table(records: Records, selection: RecordFilter, language: Language | None) -> Table:
    return records_for_people(records.listed(selection), language) if language else library_records(records, selection)
