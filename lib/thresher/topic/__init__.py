"""What a page is about: words, relevance, categories and link priority. Plain values, no Spark."""
