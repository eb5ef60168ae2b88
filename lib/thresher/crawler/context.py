"""All that a fetch task works with. The driver reads it from the workspace, and Spark carries it to the executors."""

from dataclasses import dataclass

from thresher.crawler.checkpoints import digest
from thresher.crawler.fetch.early_training import EarlyTraining
from thresher.crawler.fetch.parser import PageParser
from thresher.crawler.frontier.filters import UrlFilters
from thresher.crawler.frontier.scoring import LinkScorer
from thresher.settings import Settings
from thresher.web.guard import AddressGuard


@dataclass
class CrawlContext:
    settings: Settings
    guard: AddressGuard
    filters: UrlFilters
    parser: PageParser
    scorer: LinkScorer
    early_training: EarlyTraining | None = None

    @property
    def verdicts_digest(self) -> str:
        """Of all that an article's verdict and categories depend on, beside the article."""
        return digest(
            self.parser.judge.digest, self.parser.categorizer.digest, self.parser.rulings, self.filters.digest
        )
