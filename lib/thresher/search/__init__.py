"""The search index: its mapping, the bulk load, queries, and the local OpenSearch node."""
