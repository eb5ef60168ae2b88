"""URLs, robots.txt, feeds and fetching: the web as plain values, with no Spark and no HTML."""
