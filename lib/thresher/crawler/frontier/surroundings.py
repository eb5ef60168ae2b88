"""How much the place where a link stands is on topic: its page, the links beside it, and the passage that it is in."""

from collections.abc import Mapping

from thresher.crawler.fetch.resolver import Target
from thresher.crawler.frontier.frontier import Frontier
from thresher.page.model import Link

_NEIGHBOURS = 3  # links on either side of a link, which are likely to stand in the same box
_PAGE_WEIGHT = 3.0  # links that their page's relevance counts for
_PASSAGE_SHARE = 0.5
_REACH, _CHINESE_REACH = 150, 45  # characters on either side of a link: about 25 words
_SEARCHED_TEXT = 60_000  # characters, which bounds a page's cost


def surroundings(frontier: Frontier, targets: Mapping[Target, Link], relevance: float, text: str) -> list[float]:
    """For each link of a page, from 0 to 1. `text` is the page's main text, if it is an article.

    A long article touches on many subjects, so a link that it names is judged by the words around that place too.
    """
    scorer = frontier.scorer
    if scorer.focus.strategy != "learned":
        return [relevance] * len(targets)
    values = _by_neighbours(frontier, targets, relevance)
    for at, ((id_, _), link) in enumerate(targets.items() if text else ()):
        if link.role == "link" and frontier.counts_links_to(id_) and (passage := _passage(text, link)):
            values[at] += _PASSAGE_SHARE * (scorer.judge.score_words(scorer.analyzer.words(passage)) - values[at])
    return values


def _passage(text: str, link: Link) -> str:
    if not link.anchor or (start := text.find(link.anchor, 0, _SEARCHED_TEXT)) < 0:
        return ""
    reach = _CHINESE_REACH if max(link.anchor) >= "\u3400" else _REACH
    return text[max(start - reach, 0) : start + len(link.anchor) + reach]


def _by_neighbours(frontier: Frontier, targets: Mapping[Target, Link], relevance: float) -> list[float]:
    """A link to an article that has been read speaks by that verdict, and any other by its anchor.

    The verdicts also correct the page's own relevance: one that links to on-topic articles is likely to link to more.
    """
    verdicts, anchor_votes, votes, weights = frontier.verdicts, frontier.scorer.anchor_votes, 0.0, 0.0
    of_page, page_weight = _PAGE_WEIGHT * relevance, _PAGE_WEIGHT
    sums = [(votes, weights)] * (_NEIGHBOURS + 1)
    for (id_, _), link in targets.items():
        if (vote := verdicts.get(id_)) is None:
            vote, weight = anchor_votes[link.anchor]
        else:
            weight, of_page, page_weight = 1.0, of_page + vote, page_weight + 1
        sums.append((votes := votes + vote * weight, weights := weights + weight))
    prior = _PAGE_WEIGHT * of_page / page_weight
    windows = zip(sums, (sums + sums[-1:] * _NEIGHBOURS)[2 * _NEIGHBOURS + 1 :], strict=False)
    return [(prior + end[0] - start[0]) / (_PAGE_WEIGHT + end[1] - start[1]) for start, end in windows]
