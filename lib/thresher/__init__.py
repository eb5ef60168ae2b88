"""A focused crawler and search engine for one industry, Chinese first."""
