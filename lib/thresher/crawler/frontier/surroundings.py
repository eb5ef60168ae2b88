"""How much the place where a link stands is on topic: its page, the links beside it, and the passage that it is in."""

from collections.abc import Mapping

from thresher.crawler.fetch.resolver import Target
from thresher.crawler.frontier.frontier import Frontier
from thresher.page.model import Link

_NEIGHBOURS = 3  # links on either side of a link, which are likely to stand in the same box
_PAGE_WEIGHT = 3.0  # links that their page's relevance counts for
_PASSAGE_SHARE = 0.5


def surroundings(frontier: Frontier, targets: Mapping[Target, Link], relevance: float) -> list[float]:
    """For each link of a page, from 0 to 1.

    A long article touches on many subjects, so a link in its text is judged by the words around it too.
    """
    scorer = frontier.scorer
    if scorer.focus.strategy != "learned":
        return [relevance] * len(targets)
    values = _by_neighbours(frontier, targets, relevance)
    for at, ((id_, _), link) in enumerate(targets.items()):
        if link.passage and link.role == "link" and frontier.counts_links_to(id_):
            topicality = scorer.judge.score_words(scorer.analyzer.words(link.passage))
            values[at] += _PASSAGE_SHARE * (topicality - values[at])
    return values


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
