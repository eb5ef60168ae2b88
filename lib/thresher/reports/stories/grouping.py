"""Grouping reports that are alike in their titles and openings, close in time, and in no way at odds."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import product
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from thresher.reports.stories.differences import tell_of_different_events
from thresher.reports.stories.features import Report, features_of
from thresher.topic.terms import Terms
from thresher.topic.vectors import Vectors, Vocabulary

Listed = TypeVar("Listed")

_ALIKE, _FAIRLY_ALIKE = 0.40, 0.25  # cosines: of two reports that join their stories, and of any two in a story
_ALIKE_UNDATED = 0.7  # without dates, two texts on one subject would pass for reports of one event
_MOST_DAYS_APART = 3
_USUAL_STORY = 8  # reports; a word that so few share may be their event's own
_NEIGHBOURS = 8  # that are tried for each report, so that a thousand form letters are not compared in pairs
_ROWS_AT_ONCE = 256


def find_stories(reports: Sequence[Report]) -> list[list[int]]:
    """The places of the reports of each story that has several, in the order given."""
    if len(reports) < 2:
        return []
    features = list(map(features_of, reports))
    vectors = _vectors([it.terms for it in features])
    days = np.array([date.fromisoformat(it.date).toordinal() if it.date else np.nan for it in reports])

    def are_at_odds(a: int, b: int) -> bool:
        return abs(days[a] - days[b]) > _MOST_DAYS_APART or tell_of_different_events(features[a], features[b])

    stories = {place: [place] for place in range(len(reports))}
    for _, a, b in sorted(set(_alike_pairs(vectors, days)), reverse=True):
        if (ours := stories[a]) is (theirs := stories[b]) or are_at_odds(a, b):
            continue
        is_close = (vectors[ours] @ vectors[theirs].T).min() >= _FAIRLY_ALIKE
        if is_close and not any(are_at_odds(*pair) for pair in product(ours, theirs)):
            ours.extend(theirs)
            stories.update(dict.fromkeys(theirs, ours))
    return [sorted(story) for place, story in stories.items() if len(story) > 1 and place == min(story)]


def grouped(articles: Sequence[Listed], report_of: Callable[[Listed], Report]) -> list[list[Listed]]:
    """Every article once, each story at the place of its first."""
    stories = {place: story for story in find_stories(list(map(report_of, articles))) for place in story}
    places = (stories.get(place, [place]) for place in range(len(articles)))
    return [[articles[it] for it in story] for place, story in enumerate(places) if place == story[0]]


def _vectors(documents: list[Terms]) -> csr_array:
    """TF-IDF by general Chinese, in which the industry's everyday words are rare: so their use here counts as well."""
    held = Vectors(documents, Vocabulary.of(documents))
    users = np.maximum(np.bincount(held.columns)[held.columns], _USUAL_STORY)
    values = held.values * np.log1p(held.height / users)
    values /= np.sqrt(held.row_sums(values * values))[held.rows]
    return csr_array((values, (held.rows, held.columns)), (held.height, held.width))


def _alike_pairs(vectors: csr_array, days: NDArray[np.float64]) -> Iterator[tuple[float, int, int]]:
    columns = vectors.T.tocsr()
    for start in range(0, len(days), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        for a, cosines in enumerate((vectors[rows] @ columns).toarray(), start):
            apart = abs(days - days[a])
            is_near = (cosines >= _ALIKE) & (apart <= _MOST_DAYS_APART)
            alike = np.flatnonzero(np.where(np.isnan(apart), cosines >= _ALIKE_UNDATED, is_near))
            nearest = alike[np.argsort(-cosines[alike], kind="stable")[: _NEIGHBOURS + 1]].tolist()
            yield from ((round(cosines[b], 6), min(a, b), max(a, b)) for b in nearest if b != a)
