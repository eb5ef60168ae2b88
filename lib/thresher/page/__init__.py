"""Bytes to a Page: charset, main text, metadata, links, templates and records. Pure: no Spark, no network."""
