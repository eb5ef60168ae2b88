"""The small crawler that each fetch task runs. It joins web, page and topic, and needs no Spark."""
