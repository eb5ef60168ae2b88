"""Sorting pages into the user's facets: by a breadcrumb keyword where there is one, else by naive Bayes."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from xxhash import xxh3_64_hexdigest

from thresher.errors import ThresherError
from thresher.files import parse_toml, read_text
from thresher.messages import msg
from thresher.topic.caches import Cached
from thresher.topic.keywords import parse_keywords
from thresher.topic.segmenter import fold
from thresher.topic.storage import pack, unpack
from thresher.topic.terms import Analyzer, Floats, Terms
from thresher.topic.vectors import Vectors, Vocabulary, thinning

Labelled = tuple[Terms, Mapping[str, str], float]  # a document, its category by facet, and its weight

FORMAT = 1  # of categories.toml and of the stored categorizer
MAX_CATEGORIES = 300
_MAX_CRUMB = 24  # characters; a longer step of a breadcrumb is the article's title
_MIN_SHARE = 1.5e-4  # smoothing: a term that takes up less of its category says little
_TERM_SHARE = 0.1  # a term that the user lists counts as if it took up this much of the category's pages
_POOLED_PAGES = 30.0  # of the whole collection in every category, so that few examples or none are no handicap
_PRIOR = 1e-3  # only breaks ties, as the examples' proportions are seldom the crawl's


@dataclass(frozen=True)
class Category:
    breadcrumb: list[str] = field(default_factory=list)  # folded keywords
    terms: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Facets:
    """Each facet's categories by name, in the user's order. False when there is none."""

    categories: Mapping[str, Mapping[str, Category]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if (count := sum(map(len, self.categories.values()))) > MAX_CATEGORIES:
            raise ThresherError(
                "there are {count} categories, and at most {most} can be told apart",
                count=count,
                most=MAX_CATEGORIES,
            )

    def __bool__(self) -> bool:
        return bool(self.categories)

    @property
    def first(self) -> tuple[str, list[str]]:
        """The facet by which lists are divided, and its categories."""
        return next(((facet, list(names)) for facet, names in self.categories.items()), ("", []))

    def by_breadcrumb(self, breadcrumb: Sequence[str]) -> dict[str, str]:
        """For each facet, the category of the longest keyword in the deepest step that has one."""
        steps = [fold(step) for step in reversed(breadcrumb) if len(step) <= _MAX_CRUMB]
        found = {}
        for facet, (pattern, names) in self._rules.items():
            if keywords := next(filter(None, map(pattern.findall, steps)), None):
                found[facet] = names[max(reversed(keywords), key=len)]  # a Chinese name ends with its head word
        return found

    @cached_property
    def _rules(self) -> dict[str, tuple[re.Pattern[str], dict[str, str]]]:
        rules = {}
        for facet, categories in self.categories.items():
            if names := {word: name for name, category in categories.items() for word in category.breadcrumb}:
                words = sorted(names, key=len, reverse=True)
                choices = (rf"(?<![a-z]){re.escape(w)}(?=s?(?![a-z]))" if w.isascii() else re.escape(w) for w in words)
                rules[facet] = re.compile("|".join(choices)), names
        return rules


def read_facets(path: Path) -> Facets:
    return parse_facets(read_text(path), str(path)) if path.exists() else Facets()


def parse_facets(text: str, name: str) -> Facets:
    """A table for each category, `[FACET."CATEGORY"]`, with the optional lists `breadcrumb` and `terms`."""
    hint = msg('Chinese names need quotes, as in [kind."标准"], and quotes, = and , must be half-width')
    document = parse_toml(text, name, FORMAT, hint)
    for facet, tables in document.items():
        if not (isinstance(tables, dict) and tables and all(k and isinstance(v, dict) for k, v in tables.items())):
            raise ThresherError(
                '{name}: the facet {facet!r} needs a table for each category: [{facet}."NAME"]', name=name, facet=facet
            )
    return Facets(
        {
            facet: {key: _category(table, f"{name}, [{facet}.{key}]") for key, table in tables.items()}
            for facet, tables in document.items()
        }
    )


def _category(table: dict[str, Any], where: str) -> Category:
    lists: dict[str, dict[str, float]] = {"breadcrumb": {}, "terms": {}}
    for given, value in table.items():
        key = {"breadcrumbs": "breadcrumb", "term": "terms"}.get(given.lower(), given.lower())
        if key not in lists:
            raise ThresherError(
                "{where}: a category has `breadcrumb` and `terms`, not {given!r}", where=where, given=given
            )
        lines = value if isinstance(value, list) else [value]
        if not all(isinstance(line, str) for line in lines):
            raise ThresherError(
                '{where}: {given} must be a list of words, such as ["标准", "规范"]', where=where, given=given
            )
        if (words := "\n".join(lines)).strip():
            lists[key] = parse_keywords(words, f"{where} {given}")
    return Category([fold(word) for word, weight in lists["breadcrumb"].items() if weight > 0], lists["terms"])


@dataclass(eq=False)
class Categorizer(Cached):
    facets: Facets
    vocabulary: Vocabulary
    weights: Floats  # a row for each place in the vocabulary, a column for each category and each facet's "none"
    priors: Floats

    def categorize(self, breadcrumb: Sequence[str], terms: Terms) -> dict[str, str]:
        """The page's category in each facet. A facet is left out if nothing on the page speaks for any."""
        found = self.facets.by_breadcrumb(breadcrumb)
        if len(found) == len(self.facets.categories):
            return found
        vectors = Vectors([terms], self.vocabulary)
        likelihoods = vectors.shares @ self.weights[vectors.columns]
        scores, start = likelihoods + self.priors, 0
        for facet, categories in self.facets.categories.items():
            choices = [*categories, None]
            best = int(scores[start : start + len(choices)].argmax())
            if (name := choices[best]) and likelihoods[start + best] > 0:
                found.setdefault(facet, name)
            start += len(choices)
        return found

    @cached_property
    def digest(self) -> str:
        return xxh3_64_hexdigest(self.to_bytes())

    def to_bytes(self) -> bytes:
        facets = json.dumps(asdict(self.facets)["categories"]).encode()
        arrays = {"facets": facets, "weights": self.weights, "priors": self.priors}
        return pack("categorizer", FORMAT, arrays | self.vocabulary._asdict())

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        arrays = unpack("categorizer", FORMAT, stored)
        facets = {
            facet: {name: Category(**fields) for name, fields in categories.items()}
            for facet, categories in json.loads(arrays["facets"].item()).items()
        }
        return cls(Facets(facets), Vocabulary(arrays["ids"], arrays["idf"]), arrays["weights"], arrays["priors"])


def train_categorizer(facets: Facets, analyzer: Analyzer, labelled: Sequence[Labelled] = ()) -> Categorizer:
    """Multinomial naive Bayes on TF-IDF.

    A document with no label in a facet still helps: it shows which words all of the categories share.
    """
    choices = [(facet, name) for facet, categories in facets.categories.items() for name in [*categories, None]]
    labelled = _bounded(labelled) if facets else []
    listed = [analyzer.keyword_terms(_listed_terms(facets, facet, name)) for facet, name in choices]
    documents = [terms for terms, _, _ in labelled] or [analyzer.terms({})]
    vocabulary = Vocabulary.of([*listed, *documents])
    vectors = Vectors(documents, vocabulary)
    weights = np.array([weight for _, _, weight in labelled] or [0.0])
    cells = weights[vectors.rows] * vectors.shares
    pooled = vectors.column_sums(cells) / (weights.sum() or 1)

    table, priors = np.zeros((vectors.width, len(choices)), np.float16), np.zeros(len(choices))
    for column, ((facet, name), terms) in enumerate(zip(choices, listed, strict=True)):
        members = np.array([name is not None and labels.get(facet) == name for _, labels, _ in labelled] or [False])
        size = weights[members].sum()
        shares = (vectors.column_sums(cells * members[vectors.rows]) + _POOLED_PAGES * pooled) / (size + _POOLED_PAGES)
        shares[vocabulary.places(terms.ids)] += _TERM_SHARE * terms.weights / abs(terms.weights).max(initial=1e-9)
        table[:, column] = np.sign(shares) * np.log1p(abs(shares) / _MIN_SHARE)  # a negative term counts against
        priors[column] = (
            _PRIOR * np.log1p(size) if name else _prior_of_none(priors[column - len(facets.categories[facet]) : column])
        )
    vocabulary, places = vocabulary.keeping(abs(table).max(axis=1, initial=0) > 0.02)
    return Categorizer(facets, vocabulary, table[places], priors)


def _prior_of_none(priors: Floats) -> float:
    """The collection as a whole stands for "none of these", unless there are examples of every alternative."""
    return -np.inf if len(priors) > 1 and priors.all() else _PRIOR / 1000


def _listed_terms(facets: Facets, facet: str, name: str | None) -> dict[str, float]:
    if name is None:
        return {}
    category = facets.categories[facet][name]
    return category.terms or dict.fromkeys(category.breadcrumb, 1.0)


def _bounded(labelled: Sequence[Labelled]) -> list[Labelled]:
    """Few enough to train on. Documents with the same labels and weight are thinned together, so rare ones stay."""
    groups: dict[tuple[Any, ...], list[Labelled]] = {}
    for document in labelled:
        if document[2] > 0:
            groups.setdefault((document[2], *sorted(document[1].items())), []).append(document)
    every = thinning([terms for terms, _, _ in labelled]).step
    return [document for group in groups.values() for document in group[:: min(every, 1 + len(group) // 50)]]
