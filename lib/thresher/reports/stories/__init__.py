"""Stories: different reports of one event."""

from thresher.reports.stories.features import Report
from thresher.reports.stories.grouping import find_stories, grouped

__all__ = ["Report", "find_stories", "grouped"]
