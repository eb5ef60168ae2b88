"""The five dataflows: the only place where web, page and topic meet Spark."""
