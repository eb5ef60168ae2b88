"""Signs that two alike reports tell of different events, as notices do that fill in one form.

A story is decided on as one, so to part two reports wrongly costs far less than to join them wrongly.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

from rapidfuzz.distance import Indel, MatchingBlock

from thresher.reports.stories.features import Features, Word
from thresher.topic.segmenter import fold

_TOLD = 0.5  # the least of their titles that two reports must tell each other, on average
_FORM = 0.5  # the share of their words that two texts have in the same order, from which they may fill one form


def tell_of_different_events(a: Features, b: Features) -> bool:
    def differ(ours: list[Word], theirs: list[Word], matters: Callable[[Word], bool]) -> bool:
        """Whether each has a word that matters, which the other report never mentions."""
        return any(matters(it) and not b.mentions(it) for it in ours) and any(
            matters(it) and not a.mentions(it) for it in theirs
        )

    def differ_in_titles(ours: list[Word], theirs: list[Word]) -> bool:
        """Another name in the same place is enough: a report on one port may well mention the other."""
        is_renamed = _has_other_name(ours, b.title) and _has_other_name(theirs, a.title)
        return is_renamed or differ(ours, theirs, lambda word: word.is_noun or word.is_figure)

    return (
        _share_told(a, b) + _share_told(b, a) < 2 * _TOLD
        or any(a.periods[kind] != b.periods[kind] for kind in a.periods.keys() & b.periods.keys())
        or differ(a.title_words, b.title_words, lambda word: word.is_name)
        or any(differ_in_titles(*it) for it in _blanks(a.title_words, b.title_words))
        or any(
            differ(*it, lambda word: word.is_name) or differ(*it, lambda word: word.is_figure)
            for it in _blanks(a.opening_words, b.opening_words)
        )
    )


def _share_told(ours: Features, theirs: Features) -> float:
    """Of the words in our title, those that the other report has too."""
    words = {it for it in ours.title_words if len(it.text) > 1}
    return sum(map(theirs.mentions, words)) / len(words) if words else _TOLD


def _has_other_name(words: list[Word], title: str) -> bool:
    return any(it.is_name and it.text not in fold(title) for it in words)


def _blanks(ours: list[Word], theirs: list[Word]) -> Iterator[tuple[list[Word], list[Word]]]:
    """What each has at each place where they differ, if they are otherwise much the same."""
    texts = [it.text for it in ours], [it.text for it in theirs]
    if Indel.normalized_similarity(*texts) >= _FORM:
        for same, following in pairwise([MatchingBlock(0, 0, 0), *Indel.editops(*texts).as_matching_blocks()]):
            yield ours[same.a + same.size : following.a], theirs[same.b + same.size : following.b]
